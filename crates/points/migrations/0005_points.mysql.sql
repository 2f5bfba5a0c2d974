CREATE TABLE points_account (
  member_id       BIGINT       NOT NULL COMMENT 'The member',
  balance         BIGINT       NOT NULL COMMENT 'The sum of the amounts in the ledger',
  lifetime_earned BIGINT       NOT NULL COMMENT 'The sum of what the entries count as earned',
  last_number     BIGINT       NOT NULL COMMENT 'The number of the newest entry',
  checked_in_on   DATE         NULL     COMMENT 'The local day of the last check-in',
  streak_days     BIGINT       NOT NULL COMMENT 'The days in a row that ended then',
  tallied_on      DATE         NULL     COMMENT 'The last local day on which an earning rule gave points',
  tallies_json    VARCHAR(255) NOT NULL COMMENT 'What each rule gave on that day, for the daily caps',
  tier_level      BIGINT       NOT NULL COMMENT 'From 1. Rises with an entry, and falls only at night',
  gate_id         BIGINT       NOT NULL COMMENT 'The gate in Redis that queued the last entry, or 0',
  gate_total      BIGINT       NOT NULL COMMENT 'All that this gate had admitted up to that entry',
  is_erased       TINYINT      NOT NULL COMMENT '0 no, 1 the member is erased, and an entry that comes late keeps no reason',
  version         BIGINT       NOT NULL COMMENT 'Rises with each change',
  created_at      DATETIME(3)  NOT NULL COMMENT 'When the row was made, UTC',
  updated_at      DATETIME(3)  NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (member_id),
  CONSTRAINT ck_points_account_balance CHECK (balance >= 0)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Where each ledger stands'
PARTITION BY HASH (member_id MOD 4093) PARTITIONS 16;

CREATE TABLE points_entry (
  member_id    BIGINT         NOT NULL COMMENT 'The member',
  entry_number BIGINT         NOT NULL COMMENT 'Its place in the ledger of that member, from 1 and without gaps',
  id           BIGINT         NOT NULL COMMENT 'Snowflake id, made before the entry is decided',
  source_key   VARBINARY(528) NOT NULL COMMENT 'What caused it, which can do so only once: keys/KEY, orders/ID and so on',
  kind         TINYINT        NOT NULL COMMENT '1 earn, 2 spend, 3 adjustment, 4 opening, 5 reversal, 6 check_in, 7 order_paid, 8 order_refunded, 9 post_published, 10 profile_completed',
  amount       BIGINT         NOT NULL COMMENT 'What it adds to the balance, unless it was rejected',
  earned       BIGINT         NOT NULL COMMENT 'What it adds to the lifetime earnings, unless it was rejected',
  balance      BIGINT         NOT NULL COMMENT 'The balance after it',
  told_balance BIGINT         NULL     COMMENT 'The balance in the 202 that it was queued with',
  rejection    TINYINT        NULL     COMMENT 'Why a queued entry was refused: 1 insufficient_points, 2 points_cap_exceeded, 3 duplicate, 4 idempotency_key_reused',
  reason       VARCHAR(255)   NULL     COMMENT 'As the caller gave it, until the member is erased',
  actor        VARCHAR(64)    NULL     COMMENT 'Who posted, reversed or imported it, as in the audit record',
  duplicate_of BIGINT         NULL     COMMENT 'For a duplicate, the entry that counted',
  reverses_id  BIGINT         NULL     COMMENT 'The entry that it undoes',
  local_day    DATE           NULL     COMMENT 'The day for which a check-in or an earning rule counts',
  created_at   DATETIME(3)    NOT NULL COMMENT 'When it was decided, UTC',
  PRIMARY KEY (member_id, entry_number),
  UNIQUE KEY uk_source (source_key, member_id),
  UNIQUE KEY uk_id (id, member_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'The ledger. Rows are only added'
PARTITION BY HASH (member_id MOD 4093) PARTITIONS 16;
