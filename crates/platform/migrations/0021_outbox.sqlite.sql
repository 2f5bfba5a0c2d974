CREATE TABLE platform_outbox (
  commit_order  INTEGER NOT NULL PRIMARY KEY,
  id            INTEGER NOT NULL,
  last_number   INTEGER,
  event_count   INTEGER NOT NULL,
  event_lines   TEXT    NOT NULL,
  invalidations TEXT,
  created_at    INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX platform_outbox_uk_id ON platform_outbox (id);
CREATE INDEX platform_outbox_idx_number ON platform_outbox (last_number, commit_order);

-- Those without a number come last, in the order in which the older release would have numbered them.
INSERT INTO platform_outbox (id, last_number, event_count, event_lines, invalidations, created_at)
SELECT id, sequence_number, 1,
  id || ' ' || created_at || ' ' || event_type || ' ' || subject || ' ' || data_json,
  invalidations, created_at
FROM platform_event ORDER BY sequence_number NULLS LAST, created_at, id;

-- From here on, a write of an older release fails.
DROP TABLE platform_event;
