CREATE TABLE platform_counter (
  name          VARCHAR(64) NOT NULL COMMENT 'What is counted',
  current_value BIGINT      NOT NULL COMMENT 'The count',
  created_at    DATETIME(3) NOT NULL COMMENT 'When the row was made, UTC',
  updated_at    DATETIME(3) NOT NULL COMMENT 'When the count was last set, UTC; 1970 if never',
  PRIMARY KEY (name)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Numbers that all instances share';

INSERT INTO platform_counter (name, current_value, created_at, updated_at) VALUES
  ('last_event', 0, UTC_TIMESTAMP(3), '1970-01-01'),
  ('last_pruned_event', 0, UTC_TIMESTAMP(3), '1970-01-01'),
  ('cache_generation', 0, UTC_TIMESTAMP(3), '1970-01-01'),
  ('redis_run', 0, UTC_TIMESTAMP(3), '1970-01-01'),
  ('cache_checkpoint', 0, UTC_TIMESTAMP(3), '1970-01-01');

CREATE TABLE platform_secret (
  name       VARCHAR(64)  NOT NULL COMMENT 'What the secret is for',
  content    VARCHAR(255) NOT NULL COMMENT 'A key, or the hash of a token',
  created_at DATETIME(3)  NOT NULL COMMENT 'When it was generated, UTC',
  PRIMARY KEY (name)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Secrets generated at the first start';

CREATE TABLE platform_worker (
  id           BIGINT      NOT NULL COMMENT 'The worker bits of a Snowflake id, 0 to 1023',
  lease_owner  BIGINT      NOT NULL COMMENT 'A random number that names the holding process',
  leased_until DATETIME(3) NOT NULL COMMENT 'Every id of this worker so far holds an earlier time, UTC',
  created_at   DATETIME(3) NOT NULL COMMENT 'When it was first leased, UTC',
  updated_at   DATETIME(3) NOT NULL COMMENT 'When the lease last changed, UTC',
  PRIMARY KEY (id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Leases of Snowflake worker ids';

CREATE TABLE platform_job (
  name        VARCHAR(64)  NOT NULL COMMENT 'The job, as domain.action',
  due_at      DATETIME(3)  NOT NULL COMMENT 'When it next runs or, while it runs, when its lease lapses, UTC',
  lease_owner BIGINT       NULL     COMMENT 'The run that took it last; null once that run has finished',
  finished_at DATETIME(3)  NULL     COMMENT 'When its last run ended, UTC',
  last_error  VARCHAR(500) NULL     COMMENT 'Why its last run failed; null if it succeeded',
  created_at  DATETIME(3)  NOT NULL COMMENT 'When the job was first registered, UTC',
  updated_at  DATETIME(3)  NOT NULL COMMENT 'When the row last changed, UTC',
  PRIMARY KEY (name),
  KEY idx_due (due_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Periodic work and its leases';

CREATE TABLE platform_event (
  id              BIGINT        NOT NULL COMMENT 'Snowflake id, by which consumers deduplicate',
  sequence_number BIGINT        NULL     COMMENT 'Its place in the feed, without gaps; null until numbered',
  event_type      VARCHAR(64)   NOT NULL COMMENT 'The CloudEvents type',
  subject         VARCHAR(64)   NOT NULL COMMENT 'What it is about, such as members/100001',
  data_json       VARCHAR(2048) NOT NULL COMMENT 'The CloudEvents data',
  invalidations   VARCHAR(1024) NULL     COMMENT 'Cache entries that it outdates, as lines of: cache id version',
  created_at      DATETIME(3)   NOT NULL COMMENT 'When it happened, UTC; rises within a subject',
  PRIMARY KEY (id),
  KEY idx_sequence (sequence_number, created_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'The outbox';

CREATE TABLE platform_audit (
  id             BIGINT       NOT NULL COMMENT 'Snowflake id',
  actor          VARCHAR(64)  NOT NULL COMMENT 'Who acted, such as member:100001',
  action_name    VARCHAR(64)  NOT NULL COMMENT 'What was done, such as profile.changed',
  target         VARCHAR(64)  NOT NULL COMMENT 'To what, such as members/100001',
  target_version BIGINT       NULL     COMMENT 'The version that the change made, for a target with a history',
  member_id      BIGINT       NULL     COMMENT 'The member concerned, if any',
  reason         VARCHAR(255) NULL     COMMENT 'Why, in the words of an operator',
  before_json    MEDIUMTEXT   NOT NULL COMMENT 'The changed fields as they were',
  after_json     MEDIUMTEXT   NOT NULL COMMENT 'The changed fields as they became',
  source_address VARCHAR(45)  NULL     COMMENT 'The IP address of the caller',
  created_at     DATETIME(3)  NOT NULL COMMENT 'When, UTC',
  PRIMARY KEY (id),
  KEY idx_member (member_id, id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Who changed what, and why';

CREATE TABLE platform_dead_letter (
  id         BIGINT        NOT NULL COMMENT 'Snowflake id',
  stream_key VARCHAR(64)   NOT NULL COMMENT 'The Redis key of the stream',
  entry_id   VARCHAR(41)   NOT NULL COMMENT 'The id of the entry in that stream',
  content    VARCHAR(1000) NULL     COMMENT 'What it held; null if it had been deleted',
  reason     VARCHAR(1000) NOT NULL COMMENT 'Why it could not be settled',
  created_at DATETIME(3)   NOT NULL COMMENT 'When it was set aside, UTC',
  PRIMARY KEY (id),
  UNIQUE KEY uk_entry (stream_key, entry_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Stream entries that were set aside';

CREATE TABLE platform_limit (
  name       VARCHAR(96) NOT NULL COMMENT 'The limit, and a hash of whom it counts',
  used       BIGINT      NOT NULL COMMENT 'How many uses the window has had',
  expires_at DATETIME(3) NOT NULL COMMENT 'When the window ends, UTC',
  created_at DATETIME(3) NOT NULL COMMENT 'When the row was made, UTC',
  updated_at DATETIME(3) NOT NULL COMMENT 'When the last use was counted, UTC',
  PRIMARY KEY (name),
  KEY idx_expiry (expires_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Limits that all instances count together';

CREATE TABLE platform_document (
  name         VARCHAR(64) NOT NULL COMMENT 'Which one, as domain.entity',
  version      BIGINT      NOT NULL COMMENT 'Starts at 1 and rises with each change',
  content_json MEDIUMTEXT  NOT NULL COMMENT 'All of it',
  created_at   DATETIME(3) NOT NULL COMMENT 'When the default was stored, UTC',
  updated_at   DATETIME(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (name)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Rules that operators change at run time';
