ALTER TABLE sales_sale
  ADD COLUMN max_unpaid_per_member BIGINT  NOT NULL DEFAULT 3 COMMENT 'After so many cancelled or expired orders, a member cannot order again',
  ADD COLUMN has_barred_buyers     TINYINT NOT NULL DEFAULT 0 COMMENT '1 if earlier orders may keep someone from ordering, else 0, which spares orders the check';

-- No one has counted the unpaid orders of the sales that exist.
UPDATE sales_sale SET has_barred_buyers = 1;

ALTER TABLE sales_order
  MODIFY rejection TINYINT NULL COMMENT 'Why rejected: 1 sold_out, 2 already_ordered, 3 sale_not_started, 4 sale_ended, 5 too_many_unpaid';

CREATE TABLE sales_former_buyer (
  handle_hash   BIGINT      NOT NULL COMMENT 'A keyed hash of a phone or a subject that a buyer has given up',
  sale_id       BIGINT      NOT NULL COMMENT 'The sale. The row is deleted when it ends',
  member_id     BIGINT      NULL     COMMENT 'Who gave it up; null if that was by their erasure',
  has_order     TINYINT     NOT NULL COMMENT '1 if they held an order then, else 0',
  unpaid_orders BIGINT      NOT NULL COMMENT 'How many of their orders had been cancelled or had expired',
  created_at    DATETIME(3) NOT NULL COMMENT 'When the row was written, UTC',
  updated_at    DATETIME(3) NOT NULL COMMENT 'The same, since a change replaces the row',
  PRIMARY KEY (handle_hash, sale_id),
  KEY idx_sale (sale_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'What was ordered with a phone or subject that has left its member';

CREATE TABLE sales_carried_usage (
  member_id     BIGINT      NOT NULL COMMENT 'Who has taken over the phone or subject of a former buyer',
  sale_id       BIGINT      NOT NULL COMMENT 'The sale. The row is deleted a day after it ends',
  has_order     TINYINT     NOT NULL COMMENT '1 if the former buyer held an order, else 0',
  unpaid_orders BIGINT      NOT NULL COMMENT 'How many orders the former buyer left unpaid',
  created_at    DATETIME(3) NOT NULL COMMENT 'When the row was written, UTC',
  updated_at    DATETIME(3) NOT NULL COMMENT 'The same, since a change replaces the row',
  PRIMARY KEY (member_id, sale_id),
  KEY idx_sale (sale_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Orders of former buyers that count against the limits of a member';

CREATE TABLE sales_erasure (
  member_id  BIGINT      NOT NULL COMMENT 'The erased member',
  created_at DATETIME(3) NOT NULL COMMENT 'When they were erased, UTC',
  PRIMARY KEY (member_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Erased members who may still have orders to cancel or refund';
