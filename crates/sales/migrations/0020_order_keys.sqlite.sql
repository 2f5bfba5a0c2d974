ALTER TABLE sales_order ADD COLUMN key_digest INTEGER;
