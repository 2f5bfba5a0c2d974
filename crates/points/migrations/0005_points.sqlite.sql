CREATE TABLE points_account (
  member_id       INTEGER NOT NULL PRIMARY KEY,
  balance         INTEGER NOT NULL CHECK (balance >= 0),
  lifetime_earned INTEGER NOT NULL,
  last_number     INTEGER NOT NULL,
  checked_in_on   TEXT,
  streak_days     INTEGER NOT NULL,
  tallied_on      TEXT,
  tallies_json    TEXT    NOT NULL,
  tier_level      INTEGER NOT NULL,
  gate_id         INTEGER NOT NULL,
  gate_total      INTEGER NOT NULL,
  is_erased       INTEGER NOT NULL,
  version         INTEGER NOT NULL,
  created_at      INTEGER NOT NULL,
  updated_at      INTEGER NOT NULL
) STRICT;

CREATE TABLE points_entry (
  member_id    INTEGER NOT NULL,
  entry_number INTEGER NOT NULL,
  id           INTEGER NOT NULL,
  source_key   TEXT    NOT NULL,
  kind         INTEGER NOT NULL,
  amount       INTEGER NOT NULL,
  earned       INTEGER NOT NULL,
  balance      INTEGER NOT NULL,
  told_balance INTEGER,
  rejection    INTEGER,
  reason       TEXT,
  actor        TEXT,
  duplicate_of INTEGER,
  reverses_id  INTEGER,
  local_day    TEXT,
  created_at   INTEGER NOT NULL,
  PRIMARY KEY (member_id, entry_number)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX points_entry_uk_source ON points_entry (source_key, member_id);
CREATE UNIQUE INDEX points_entry_uk_id ON points_entry (id, member_id);
