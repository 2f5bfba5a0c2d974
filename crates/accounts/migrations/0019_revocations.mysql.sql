CREATE TABLE accounts_revocation (
  id         BIGINT      NOT NULL COMMENT 'Rises in the order of the commits',
  member_id  BIGINT      NOT NULL COMMENT 'Whose tokens are refused',
  session_id BIGINT      NULL     COMMENT 'The session that ended; null for all tokens that the team itself had signed',
  expires_at DATETIME(3) NOT NULL COMMENT 'When the last of those tokens has expired, UTC',
  created_at DATETIME(3) NOT NULL COMMENT 'When they were revoked, UTC',
  PRIMARY KEY (id),
  KEY idx_expiry (expires_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Access tokens that have not expired, and are refused';

INSERT INTO platform_counter (name, current_value, created_at, updated_at)
  VALUES ('last_revocation', 0, UTC_TIMESTAMP(3), '1970-01-01');
