ALTER TABLE sales_sale ADD COLUMN max_unpaid_per_member INTEGER NOT NULL DEFAULT 3;
ALTER TABLE sales_sale ADD COLUMN has_barred_buyers INTEGER NOT NULL DEFAULT 0;

-- No one has counted the unpaid orders of the sales that exist.
UPDATE sales_sale SET has_barred_buyers = 1;

CREATE TABLE sales_former_buyer (
  handle_hash   INTEGER NOT NULL,
  sale_id       INTEGER NOT NULL,
  member_id     INTEGER,
  has_order     INTEGER NOT NULL,
  unpaid_orders INTEGER NOT NULL,
  created_at    INTEGER NOT NULL,
  updated_at    INTEGER NOT NULL,
  PRIMARY KEY (handle_hash, sale_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX sales_former_buyer_idx_sale ON sales_former_buyer (sale_id);

CREATE TABLE sales_carried_usage (
  member_id     INTEGER NOT NULL,
  sale_id       INTEGER NOT NULL,
  has_order     INTEGER NOT NULL,
  unpaid_orders INTEGER NOT NULL,
  created_at    INTEGER NOT NULL,
  updated_at    INTEGER NOT NULL,
  PRIMARY KEY (member_id, sale_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX sales_carried_usage_idx_sale ON sales_carried_usage (sale_id);

CREATE TABLE sales_erasure (
  member_id  INTEGER NOT NULL PRIMARY KEY,
  created_at INTEGER NOT NULL
) STRICT;
