CREATE TABLE app_activity (
  day_number    BIGINT      NOT NULL COMMENT 'The local day, as YYYYMMDD',
  orders_placed BIGINT      NOT NULL COMMENT 'The orders that were stored on it',
  orders_paid   BIGINT      NOT NULL COMMENT 'The orders that were paid on it',
  paid_cents    BIGINT      NOT NULL COMMENT 'Their prices',
  points_issued BIGINT      NOT NULL COMMENT 'The credits in the ledger, without opening balances',
  points_spent  BIGINT      NOT NULL COMMENT 'The debits in the ledger',
  created_at    DATETIME(3) NOT NULL COMMENT 'When the row was made, UTC',
  updated_at    DATETIME(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (day_number)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Daily totals of the events, for charts';

CREATE TABLE app_import (
  id          BIGINT      NOT NULL COMMENT 'Snowflake id',
  report_json MEDIUMTEXT  NOT NULL COMMENT 'What was asked, and how far it has come',
  expires_at  DATETIME(3) NOT NULL COMMENT 'When the row is deleted, UTC',
  created_at  DATETIME(3) NOT NULL COMMENT 'When the file was uploaded, UTC',
  updated_at  DATETIME(3) NOT NULL COMMENT 'The last sign of life of the instance that runs it, UTC',
  PRIMARY KEY (id),
  KEY idx_expiry (expires_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Imports of uploaded files';

CREATE TABLE app_import_refusal (
  import_id   BIGINT      NOT NULL COMMENT 'The import',
  part_number BIGINT      NOT NULL COMMENT 'From 0',
  content     MEDIUMBLOB  NOT NULL COMMENT 'Up to a megabyte of the file',
  expires_at  DATETIME(3) NOT NULL COMMENT 'When the row is deleted, UTC',
  created_at  DATETIME(3) NOT NULL COMMENT 'When the row was made, UTC',
  PRIMARY KEY (import_id, part_number),
  KEY idx_expiry (expires_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'The CSV file of the rows that an import refused, in parts';
