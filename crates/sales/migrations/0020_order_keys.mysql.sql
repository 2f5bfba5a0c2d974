ALTER TABLE sales_order
  ADD COLUMN key_digest BIGINT NULL COMMENT 'The start of the hash of the Idempotency-Key that placed it';
