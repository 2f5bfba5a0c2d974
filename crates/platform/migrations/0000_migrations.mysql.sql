CREATE TABLE IF NOT EXISTS platform_migration (
  name             VARCHAR(64) NOT NULL COMMENT 'The name of the migration file',
  checksum         CHAR(64)    NOT NULL COMMENT 'SHA-256 of its text, in hex',
  statements_begun BIGINT      NOT NULL COMMENT 'How many of its statements were begun and not refused',
  is_finished      TINYINT     NOT NULL COMMENT '0 begun, 1 finished',
  created_at       DATETIME(3) NOT NULL COMMENT 'When it was begun, UTC',
  updated_at       DATETIME(3) NOT NULL COMMENT 'When the row last changed, UTC',
  PRIMARY KEY (name)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Applied migrations';
