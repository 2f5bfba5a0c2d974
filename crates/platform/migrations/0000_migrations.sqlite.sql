-- In every SQLite table a time is milliseconds since 1970, UTC. The MySQL files describe the columns.
CREATE TABLE IF NOT EXISTS platform_migration (
  name             TEXT    NOT NULL PRIMARY KEY,
  checksum         TEXT    NOT NULL,
  statements_begun INTEGER NOT NULL,
  is_finished      INTEGER NOT NULL,
  created_at       INTEGER NOT NULL,
  updated_at       INTEGER NOT NULL
) STRICT;
