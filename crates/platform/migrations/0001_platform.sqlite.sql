CREATE TABLE platform_counter (
  name          TEXT    NOT NULL PRIMARY KEY,
  current_value INTEGER NOT NULL,
  created_at    INTEGER NOT NULL,
  updated_at    INTEGER NOT NULL
) STRICT;

INSERT INTO platform_counter (name, current_value, created_at, updated_at) VALUES
  ('last_event', 0, unixepoch() * 1000, 0),
  ('last_pruned_event', 0, unixepoch() * 1000, 0),
  ('cache_generation', 0, unixepoch() * 1000, 0),
  ('redis_run', 0, unixepoch() * 1000, 0),
  ('cache_checkpoint', 0, unixepoch() * 1000, 0);

CREATE TABLE platform_secret (
  name       TEXT    NOT NULL PRIMARY KEY,
  content    TEXT    NOT NULL,
  created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE platform_worker (
  id           INTEGER NOT NULL PRIMARY KEY,
  lease_owner  INTEGER NOT NULL,
  leased_until INTEGER NOT NULL,
  created_at   INTEGER NOT NULL,
  updated_at   INTEGER NOT NULL
) STRICT;

CREATE TABLE platform_job (
  name        TEXT    NOT NULL PRIMARY KEY,
  due_at      INTEGER NOT NULL,
  lease_owner INTEGER,
  finished_at INTEGER,
  last_error  TEXT,
  created_at  INTEGER NOT NULL,
  updated_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX platform_job_idx_due ON platform_job (due_at);

CREATE TABLE platform_event (
  id              INTEGER NOT NULL PRIMARY KEY,
  sequence_number INTEGER,
  event_type      TEXT    NOT NULL,
  subject         TEXT    NOT NULL,
  data_json       TEXT    NOT NULL,
  invalidations   TEXT,
  created_at      INTEGER NOT NULL
) STRICT;
CREATE INDEX platform_event_idx_sequence ON platform_event (sequence_number, created_at);

CREATE TABLE platform_audit (
  id             INTEGER NOT NULL PRIMARY KEY,
  actor          TEXT    NOT NULL,
  action_name    TEXT    NOT NULL,
  target         TEXT    NOT NULL,
  target_version INTEGER,
  member_id      INTEGER,
  reason         TEXT,
  before_json    TEXT    NOT NULL,
  after_json     TEXT    NOT NULL,
  source_address TEXT,
  created_at     INTEGER NOT NULL
) STRICT;
CREATE INDEX platform_audit_idx_member ON platform_audit (member_id, id);

CREATE TABLE platform_dead_letter (
  id         INTEGER NOT NULL PRIMARY KEY,
  stream_key TEXT    NOT NULL,
  entry_id   TEXT    NOT NULL,
  content    TEXT,
  reason     TEXT    NOT NULL,
  created_at INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX platform_dead_letter_uk_entry ON platform_dead_letter (stream_key, entry_id);

CREATE TABLE platform_limit (
  name       TEXT    NOT NULL PRIMARY KEY,
  used       INTEGER NOT NULL,
  expires_at INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL
) STRICT;
CREATE INDEX platform_limit_idx_expiry ON platform_limit (expires_at);

CREATE TABLE platform_document (
  name         TEXT    NOT NULL PRIMARY KEY,
  version      INTEGER NOT NULL,
  content_json TEXT    NOT NULL,
  created_at   INTEGER NOT NULL,
  updated_at   INTEGER NOT NULL
) STRICT;
