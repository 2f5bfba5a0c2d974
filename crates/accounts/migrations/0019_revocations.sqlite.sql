CREATE TABLE accounts_revocation (
  id         INTEGER NOT NULL PRIMARY KEY,
  member_id  INTEGER NOT NULL,
  session_id INTEGER,
  expires_at INTEGER NOT NULL,
  created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX accounts_revocation_idx_expiry ON accounts_revocation (expires_at);

INSERT INTO platform_counter (name, current_value, created_at, updated_at)
  VALUES ('last_revocation', 0, unixepoch() * 1000, 0);
