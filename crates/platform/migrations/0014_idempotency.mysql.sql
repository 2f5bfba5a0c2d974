CREATE TABLE platform_idempotency_key (
  caller      VARCHAR(64) NOT NULL COMMENT 'Who sent it, as in the audit record',
  key_hash    CHAR(64)    NOT NULL COMMENT 'SHA-256 of the route and the key, in hex',
  fingerprint CHAR(64)    NOT NULL COMMENT 'HMAC-SHA256 of the request, in hex',
  created_id  BIGINT      NOT NULL COMMENT 'The id of what the request made',
  seed        CHAR(32)    NOT NULL COMMENT 'Random. With the token of the caller, it gives any secret that was made',
  expires_at  DATETIME(3) NOT NULL COMMENT 'When the row is deleted, UTC',
  created_at  DATETIME(3) NOT NULL COMMENT 'When the request came, UTC',
  PRIMARY KEY (caller, key_hash),
  KEY idx_expiry (expires_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'What each Idempotency-Key has made';
