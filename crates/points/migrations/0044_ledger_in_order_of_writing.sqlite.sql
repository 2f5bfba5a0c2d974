-- With a rowid, entries are appended, and only the small index of the primary key is written at scattered places.
CREATE TABLE points_entry_new (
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
  lots_json    TEXT,
  PRIMARY KEY (member_id, entry_number)
) STRICT;
INSERT INTO points_entry_new SELECT * FROM points_entry;
DROP TABLE points_entry;
ALTER TABLE points_entry_new RENAME TO points_entry;
CREATE UNIQUE INDEX points_entry_uk_source ON points_entry (source_key, member_id);
CREATE UNIQUE INDEX points_entry_uk_id ON points_entry (id, member_id);
CREATE INDEX points_entry_idx_kind ON points_entry (member_id, kind, created_at, entry_number) WHERE entry_number + 0 > 1000;
