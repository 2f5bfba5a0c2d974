CREATE TABLE app_activity (
  day_number    INTEGER NOT NULL PRIMARY KEY,
  orders_placed INTEGER NOT NULL,
  orders_paid   INTEGER NOT NULL,
  paid_cents    INTEGER NOT NULL,
  points_issued INTEGER NOT NULL,
  points_spent  INTEGER NOT NULL,
  created_at    INTEGER NOT NULL,
  updated_at    INTEGER NOT NULL
) STRICT;

CREATE TABLE app_import (
  id          INTEGER NOT NULL PRIMARY KEY,
  report_json TEXT    NOT NULL,
  expires_at  INTEGER NOT NULL,
  created_at  INTEGER NOT NULL,
  updated_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX app_import_idx_expiry ON app_import (expires_at);

CREATE TABLE app_import_refusal (
  import_id   INTEGER NOT NULL,
  part_number INTEGER NOT NULL,
  content     BLOB    NOT NULL,
  expires_at  INTEGER NOT NULL,
  created_at  INTEGER NOT NULL,
  PRIMARY KEY (import_id, part_number)
) STRICT;
CREATE INDEX app_import_refusal_idx_expiry ON app_import_refusal (expires_at);
