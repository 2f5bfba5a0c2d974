CREATE TABLE platform_failed_event (
  id              BIGINT        NOT NULL COMMENT 'Snowflake id',
  subscriber      VARCHAR(64)   NOT NULL COMMENT 'The reader inside Jishi that failed, as its row in platform_counter',
  sequence_number BIGINT        NOT NULL COMMENT 'The place of the event in the feed',
  event_type      VARCHAR(64)   NOT NULL COMMENT 'The CloudEvents type',
  subject         VARCHAR(64)   NOT NULL COMMENT 'What it is about; the events of one subject are retried in order',
  data_json       VARCHAR(2048) NOT NULL COMMENT 'The CloudEvents data',
  occurred_at     DATETIME(3)   NOT NULL COMMENT 'When the event happened, UTC',
  attempts        BIGINT        NOT NULL COMMENT 'How often it has failed, or an earlier event of its subject has',
  last_error      VARCHAR(500)  NULL     COMMENT 'Why the last of those attempts failed; null before the first',
  created_at      DATETIME(3)   NOT NULL COMMENT 'When it was set aside, UTC',
  updated_at      DATETIME(3)   NOT NULL COMMENT 'When it was last tried, UTC',
  PRIMARY KEY (id),
  KEY idx_subject (subscriber, subject, sequence_number),
  KEY idx_attempts (subscriber, attempts)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Events that a subscriber failed on, and retries';
