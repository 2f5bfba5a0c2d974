-- This waits for every open transaction that has written an event. Afterwards, a write of an older release fails.
RENAME TABLE platform_event TO platform_event_old;

-- Without AUTO_ID_CACHE, each TiDB server would count in a range of its own.
CREATE TABLE platform_outbox (
  commit_order  BIGINT      NOT NULL AUTO_INCREMENT COMMENT 'Taken while the transaction holds its locks, so it rises within a subject',
  id            BIGINT      NOT NULL COMMENT 'The Snowflake id of its first event',
  last_number   BIGINT      NULL     COMMENT 'The place of its last event in the feed, which has no gaps; null until numbered',
  event_count   BIGINT      NOT NULL COMMENT 'How many events it holds, 1 to 1024',
  event_lines   MEDIUMTEXT  NOT NULL COMMENT 'The events, as lines of: id time_ms type subject data_json',
  invalidations MEDIUMTEXT  NULL     COMMENT 'Cache entries that the transaction outdates, as lines of: cache id version',
  created_at    DATETIME(3) NOT NULL COMMENT 'When it was written, UTC',
  PRIMARY KEY (commit_order),
  UNIQUE KEY uk_id (id),
  KEY idx_number (last_number, commit_order)
) ENGINE = InnoDB /*T![auto_id_cache] AUTO_ID_CACHE = 1 */ DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'The events of each transaction';

INSERT INTO platform_outbox (id, last_number, event_count, event_lines, invalidations, created_at)
SELECT id, sequence_number, 1,
  CONCAT_WS(' ', id, TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', created_at) DIV 1000, event_type, subject, data_json),
  invalidations, created_at
FROM platform_event_old WHERE sequence_number IS NOT NULL ORDER BY id;

-- In the order in which the older release would have numbered them.
INSERT INTO platform_outbox (id, last_number, event_count, event_lines, invalidations, created_at)
SELECT id, NULL, 1,
  CONCAT_WS(' ', id, TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', created_at) DIV 1000, event_type, subject, data_json),
  invalidations, created_at
FROM platform_event_old WHERE sequence_number IS NULL ORDER BY created_at, id;

DROP TABLE IF EXISTS platform_event_old;
