CREATE TABLE platform_idempotency_key (
  caller      TEXT    NOT NULL,
  key_hash    TEXT    NOT NULL,
  fingerprint TEXT    NOT NULL,
  created_id  INTEGER NOT NULL,
  seed        TEXT    NOT NULL,
  expires_at  INTEGER NOT NULL,
  created_at  INTEGER NOT NULL,
  PRIMARY KEY (caller, key_hash)
) STRICT, WITHOUT ROWID;
CREATE INDEX platform_idempotency_key_idx_expiry ON platform_idempotency_key (expires_at);
