CREATE TABLE platform_failed_event (
  id              INTEGER NOT NULL PRIMARY KEY,
  subscriber      TEXT    NOT NULL,
  sequence_number INTEGER NOT NULL,
  event_type      TEXT    NOT NULL,
  subject         TEXT    NOT NULL,
  data_json       TEXT    NOT NULL,
  occurred_at     INTEGER NOT NULL,
  attempts        INTEGER NOT NULL,
  last_error      TEXT,
  created_at      INTEGER NOT NULL,
  updated_at      INTEGER NOT NULL
) STRICT;
CREATE INDEX platform_failed_event_idx_subject ON platform_failed_event (subscriber, subject, sequence_number);
CREATE INDEX platform_failed_event_idx_attempts ON platform_failed_event (subscriber, attempts);
