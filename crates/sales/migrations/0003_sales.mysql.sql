CREATE TABLE sales_shop (
  id         BIGINT       NOT NULL COMMENT 'Snowflake id',
  name       VARCHAR(128) NOT NULL COMMENT 'The name shown',
  address    VARCHAR(255) NULL     COMMENT 'The street address',
  version    BIGINT       NOT NULL COMMENT 'Starts at 1 and rises with each change',
  created_at DATETIME(3)  NOT NULL COMMENT 'When it was created, UTC',
  updated_at DATETIME(3)  NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Shops';

CREATE TABLE sales_sale (
  id                 BIGINT       NOT NULL COMMENT 'Snowflake id',
  shop_id            BIGINT       NOT NULL COMMENT 'The shop that honours the vouchers',
  title              VARCHAR(128) NOT NULL COMMENT 'The title shown',
  price_cents        BIGINT       NOT NULL COMMENT 'The price of one voucher',
  stock              BIGINT       NOT NULL COMMENT 'How many vouchers there are in all',
  remaining          BIGINT       NOT NULL COMMENT 'The stock less the live orders',
  stock_version      BIGINT       NOT NULL COMMENT 'Rises whenever the stock or the set of live orders changes',
  starts_at          DATETIME(3)  NOT NULL COMMENT 'The first moment to order, UTC',
  ends_at            DATETIME(3)  NOT NULL COMMENT 'The first moment too late to order, UTC',
  pay_within_seconds BIGINT       NOT NULL COMMENT 'How long a buyer has to pay',
  is_queued          TINYINT      NOT NULL COMMENT '1 if orders pass the Redis gate and are answered 202, else 0',
  has_stream         TINYINT      NOT NULL COMMENT '1 while its Redis Stream may hold orders, else 0',
  version            BIGINT       NOT NULL COMMENT 'Starts at 1 and rises with each edit; orders leave it alone',
  created_at         DATETIME(3)  NOT NULL COMMENT 'When it was created, UTC',
  updated_at         DATETIME(3)  NOT NULL COMMENT 'When it was last edited, UTC',
  PRIMARY KEY (id),
  KEY idx_stream (has_stream, starts_at),
  CONSTRAINT ck_sales_sale_remaining CHECK (remaining BETWEEN 0 AND stock)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Flash sales of vouchers';

CREATE TABLE sales_order (
  id             BIGINT      NOT NULL COMMENT 'Snowflake id, made before the order is decided',
  sale_id        BIGINT      NOT NULL COMMENT 'The sale',
  member_id      BIGINT      NOT NULL COMMENT 'The buyer',
  live_member_id BIGINT      NULL     COMMENT 'The buyer while the order holds a unit of stock, else null',
  status         TINYINT     NOT NULL COMMENT '1 pending_payment, 2 paid, 3 redeemed, 4 cancelled, 5 expired, 6 refunded, 7 rejected',
  rejection      TINYINT     NULL     COMMENT 'Why rejected: 1 sold_out, 2 already_ordered, 3 sale_not_started, 4 sale_ended',
  price_cents    BIGINT      NOT NULL COMMENT 'The price when it was ordered',
  pay_by         DATETIME(3) NULL     COMMENT 'The deadline while payment is pending, UTC, else null',
  created_at     DATETIME(3) NOT NULL COMMENT 'When the buyer asked, UTC',
  updated_at     DATETIME(3) NOT NULL COMMENT 'When its status last changed, UTC',
  PRIMARY KEY (id),
  UNIQUE KEY uk_live_member (sale_id, live_member_id),
  KEY idx_sale (sale_id, id),
  KEY idx_member (member_id, id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Orders, and queued orders that were rejected';
