CREATE TABLE sales_shop (
  id         INTEGER NOT NULL PRIMARY KEY,
  name       TEXT    NOT NULL,
  address    TEXT,
  version    INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL
) STRICT;

CREATE TABLE sales_sale (
  id                 INTEGER NOT NULL PRIMARY KEY,
  shop_id            INTEGER NOT NULL,
  title              TEXT    NOT NULL,
  price_cents        INTEGER NOT NULL,
  stock              INTEGER NOT NULL,
  remaining          INTEGER NOT NULL CHECK (remaining BETWEEN 0 AND stock),
  stock_version      INTEGER NOT NULL,
  starts_at          INTEGER NOT NULL,
  ends_at            INTEGER NOT NULL,
  pay_within_seconds INTEGER NOT NULL,
  is_queued          INTEGER NOT NULL,
  has_stream         INTEGER NOT NULL,
  version            INTEGER NOT NULL,
  created_at         INTEGER NOT NULL,
  updated_at         INTEGER NOT NULL
) STRICT;
CREATE INDEX sales_sale_idx_stream ON sales_sale (has_stream, starts_at);

CREATE TABLE sales_order (
  id             INTEGER NOT NULL PRIMARY KEY,
  sale_id        INTEGER NOT NULL,
  member_id      INTEGER NOT NULL,
  live_member_id INTEGER,
  status         INTEGER NOT NULL,
  rejection      INTEGER,
  price_cents    INTEGER NOT NULL,
  pay_by         INTEGER,
  created_at     INTEGER NOT NULL,
  updated_at     INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX sales_order_uk_live_member ON sales_order (sale_id, live_member_id);
CREATE INDEX sales_order_idx_sale ON sales_order (sale_id, id);
CREATE INDEX sales_order_idx_member ON sales_order (member_id, id);
