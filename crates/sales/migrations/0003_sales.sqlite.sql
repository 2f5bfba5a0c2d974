CREATE TABLE sales_shop (
  id                  INTEGER NOT NULL PRIMARY KEY,
  name                TEXT    NOT NULL,
  name_key            TEXT    NOT NULL,
  category            TEXT,
  address             TEXT,
  latitude            INTEGER,
  longitude           INTEGER,
  opening_hours       TEXT,
  average_price_cents INTEGER,
  images_json         TEXT    NOT NULL,
  status              INTEGER NOT NULL,
  version             INTEGER NOT NULL,
  created_at          INTEGER NOT NULL,
  updated_at          INTEGER NOT NULL
) STRICT;
CREATE INDEX sales_shop_idx_name ON sales_shop (name_key);
CREATE INDEX sales_shop_idx_category ON sales_shop (category, status, id);
CREATE INDEX sales_shop_idx_place ON sales_shop (latitude, longitude, status, category);

CREATE TABLE sales_shop_term (
  term       TEXT    NOT NULL,
  shop_id    INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (term, shop_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX sales_shop_term_idx_shop ON sales_shop_term (shop_id, term);

CREATE TABLE sales_sale (
  id                    INTEGER NOT NULL PRIMARY KEY,
  shop_id               INTEGER NOT NULL,
  title                 TEXT    NOT NULL,
  price_cents           INTEGER NOT NULL,
  stock                 INTEGER NOT NULL,
  remaining             INTEGER NOT NULL CHECK (remaining BETWEEN 0 AND stock),
  stock_version         INTEGER NOT NULL,
  starts_at             INTEGER NOT NULL,
  ends_at               INTEGER NOT NULL,
  pay_within_seconds    INTEGER NOT NULL,
  voucher_valid_from    INTEGER,
  voucher_valid_seconds INTEGER NOT NULL,
  is_paused             INTEGER NOT NULL,
  is_queued             INTEGER NOT NULL,
  has_stream            INTEGER NOT NULL,
  version               INTEGER NOT NULL,
  created_at            INTEGER NOT NULL,
  updated_at            INTEGER NOT NULL
) STRICT;
CREATE INDEX sales_sale_idx_stream ON sales_sale (has_stream, starts_at);
CREATE INDEX sales_sale_idx_shop ON sales_sale (shop_id, id);
CREATE INDEX sales_sale_idx_start ON sales_sale (starts_at, id);
CREATE INDEX sales_sale_idx_end ON sales_sale (ends_at, id);

CREATE TABLE sales_edition (
  sale_id               INTEGER NOT NULL,
  version               INTEGER NOT NULL,
  shop_id               INTEGER NOT NULL,
  title                 TEXT    NOT NULL,
  voucher_valid_from    INTEGER,
  voucher_valid_seconds INTEGER NOT NULL,
  created_at            INTEGER NOT NULL,
  PRIMARY KEY (sale_id, version)
) STRICT, WITHOUT ROWID;

CREATE TABLE sales_order (
  id             INTEGER NOT NULL PRIMARY KEY,
  sale_id        INTEGER NOT NULL,
  sale_version   INTEGER NOT NULL,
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
CREATE INDEX sales_order_idx_deadline ON sales_order (pay_by) WHERE pay_by IS NOT NULL;

CREATE TABLE sales_voucher (
  order_id    INTEGER NOT NULL PRIMARY KEY,
  code        TEXT    NOT NULL,
  valid_from  INTEGER NOT NULL,
  valid_until INTEGER NOT NULL,
  created_at  INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX sales_voucher_uk_code ON sales_voucher (code);

CREATE TABLE sales_payment (
  id           INTEGER NOT NULL PRIMARY KEY,
  order_id     INTEGER NOT NULL,
  reference    TEXT    NOT NULL,
  amount_cents INTEGER NOT NULL,
  status       INTEGER NOT NULL,
  owed_because INTEGER,
  created_at   INTEGER NOT NULL,
  updated_at   INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX sales_payment_uk_reference ON sales_payment (reference);
CREATE INDEX sales_payment_idx_order ON sales_payment (order_id, id);
CREATE INDEX sales_payment_idx_status ON sales_payment (status, id);

CREATE TABLE sales_gate_return (
  order_id   INTEGER NOT NULL PRIMARY KEY,
  sale_id    INTEGER NOT NULL,
  member_id  INTEGER NOT NULL,
  created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX sales_gate_return_idx_sale ON sales_gate_return (sale_id, order_id);
