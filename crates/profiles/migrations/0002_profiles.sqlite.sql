CREATE TABLE profiles_profile (
  id           INTEGER NOT NULL PRIMARY KEY,
  nickname     TEXT,
  nickname_key TEXT,
  avatar_url   TEXT,
  gender       INTEGER NOT NULL,
  birthday     TEXT,
  country      TEXT,
  province     TEXT,
  city         TEXT,
  signature    TEXT,
  has_phone    INTEGER NOT NULL,
  completeness INTEGER NOT NULL,
  status       INTEGER NOT NULL,
  has_left     INTEGER NOT NULL,
  version      INTEGER NOT NULL,
  created_at   INTEGER NOT NULL,
  updated_at   INTEGER NOT NULL
) STRICT;
CREATE INDEX profiles_profile_idx_nickname ON profiles_profile (nickname_key, id);
CREATE INDEX profiles_profile_idx_city ON profiles_profile (city, id);
CREATE INDEX profiles_profile_idx_completeness ON profiles_profile (completeness, id);
CREATE INDEX profiles_profile_idx_creation ON profiles_profile (created_at, id);

CREATE TABLE profiles_extension (
  member_id      INTEGER NOT NULL PRIMARY KEY,
  extra_json     TEXT    NOT NULL,
  schema_version INTEGER NOT NULL,
  tags_json      TEXT    NOT NULL,
  tag_expires_at INTEGER,
  created_at     INTEGER NOT NULL
) STRICT;
CREATE INDEX profiles_extension_idx_tag_expiry ON profiles_extension (tag_expires_at);

CREATE TABLE profiles_term (
  member_id  INTEGER NOT NULL,
  term       TEXT    NOT NULL,
  expires_at INTEGER,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (member_id, term)
) STRICT, WITHOUT ROWID;
CREATE INDEX profiles_term_idx_term ON profiles_term (term, member_id, expires_at);

CREATE TABLE profiles_score_count (
  lane         INTEGER NOT NULL,
  completeness INTEGER NOT NULL,
  members      INTEGER NOT NULL,
  created_at   INTEGER NOT NULL,
  updated_at   INTEGER NOT NULL,
  PRIMARY KEY (lane, completeness)
) STRICT, WITHOUT ROWID;

CREATE TABLE profiles_reindex (
  id             INTEGER NOT NULL PRIMARY KEY,
  last_member_id INTEGER NOT NULL,
  created_at     INTEGER NOT NULL,
  updated_at     INTEGER NOT NULL
) STRICT;

CREATE TABLE profiles_bulk_edit (
  id             INTEGER NOT NULL PRIMARY KEY,
  actor          TEXT    NOT NULL,
  source_address TEXT,
  reason         TEXT    NOT NULL,
  changes_json   TEXT    NOT NULL,
  filter_json    TEXT    NOT NULL,
  cursor_json    TEXT    NOT NULL,
  status         INTEGER NOT NULL,
  detail         TEXT,
  total          INTEGER NOT NULL,
  changed        INTEGER NOT NULL,
  unchanged      INTEGER NOT NULL,
  failed         INTEGER NOT NULL,
  created_at     INTEGER NOT NULL,
  updated_at     INTEGER NOT NULL
) STRICT;
CREATE INDEX profiles_bulk_edit_idx_status ON profiles_bulk_edit (status, updated_at);

CREATE TABLE profiles_bulk_result (
  bulk_edit_id INTEGER NOT NULL,
  member_id    INTEGER NOT NULL,
  outcome      INTEGER NOT NULL,
  detail       TEXT,
  created_at   INTEGER NOT NULL,
  updated_at   INTEGER NOT NULL,
  PRIMARY KEY (bulk_edit_id, member_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX profiles_bulk_result_idx_outcome ON profiles_bulk_result (bulk_edit_id, outcome, member_id);
