CREATE TABLE sales_shop (
  id                  BIGINT       NOT NULL COMMENT 'Snowflake id, or one that an import gave',
  name                VARCHAR(128) NOT NULL COMMENT 'The name shown',
  name_key            VARCHAR(255) NOT NULL COMMENT 'The name without case, width, traditional forms, accents, punctuation or spaces, for search',
  category            VARCHAR(32)  NULL     COMMENT 'Such as 火锅',
  address             VARCHAR(255) NULL     COMMENT 'The street address',
  latitude            BIGINT       NULL     COMMENT 'Millionths of a degree north',
  longitude           BIGINT       NULL     COMMENT 'Millionths of a degree east',
  opening_hours       VARCHAR(255) NULL     COMMENT 'Free text',
  average_price_cents BIGINT       NULL     COMMENT 'What one guest usually spends',
  images_json         TEXT         NOT NULL COMMENT 'A JSON list of up to nine URLs',
  status              TINYINT      NOT NULL COMMENT '1 visible, 2 hidden',
  version             BIGINT       NOT NULL COMMENT 'Starts at 1 and rises with each change',
  created_at          DATETIME(3)  NOT NULL COMMENT 'When it was created, UTC',
  updated_at          DATETIME(3)  NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (id),
  KEY idx_name (name_key),
  KEY idx_category (category, status, id),
  KEY idx_place (latitude, longitude, status, category)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Shops';

CREATE TABLE sales_shop_term (
  term       VARCHAR(2)  NOT NULL COMMENT 'One character of name_key, or two in a row',
  shop_id    BIGINT      NOT NULL COMMENT 'The shop',
  created_at DATETIME(3) NOT NULL COMMENT 'When the row was made, UTC',
  PRIMARY KEY (term, shop_id),
  KEY idx_shop (shop_id, term)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'The index by which shops are searched';

CREATE TABLE sales_sale (
  id                    BIGINT       NOT NULL COMMENT 'Snowflake id',
  shop_id               BIGINT       NOT NULL COMMENT 'The shop that honours the vouchers',
  title                 VARCHAR(128) NOT NULL COMMENT 'The title shown',
  price_cents           BIGINT       NOT NULL COMMENT 'The price of one voucher',
  stock                 BIGINT       NOT NULL COMMENT 'How many vouchers there are in all',
  remaining             BIGINT       NOT NULL COMMENT 'The stock less the live orders',
  stock_version         BIGINT       NOT NULL COMMENT 'Rises whenever the stock or the set of live orders changes',
  starts_at             DATETIME(3)  NOT NULL COMMENT 'The first moment to order, UTC',
  ends_at               DATETIME(3)  NOT NULL COMMENT 'The first moment too late to order, UTC',
  pay_within_seconds    BIGINT       NOT NULL COMMENT 'How long a buyer has to pay',
  voucher_valid_from    DATETIME(3)  NULL     COMMENT 'No voucher is valid before this, UTC',
  voucher_valid_seconds BIGINT       NOT NULL COMMENT 'How long a voucher is valid',
  is_paused             TINYINT      NOT NULL COMMENT '1 while it takes no orders, else 0',
  is_queued             TINYINT      NOT NULL COMMENT '1 if orders pass the Redis gate and are answered 202, else 0',
  has_stream            TINYINT      NOT NULL COMMENT '1 while its Redis Stream may hold orders, else 0',
  version               BIGINT       NOT NULL COMMENT 'Starts at 1 and rises with each edit; orders leave it alone',
  created_at            DATETIME(3)  NOT NULL COMMENT 'When it was created, UTC',
  updated_at            DATETIME(3)  NOT NULL COMMENT 'When it was last edited, UTC',
  PRIMARY KEY (id),
  KEY idx_stream (has_stream, starts_at),
  KEY idx_shop (shop_id, id),
  KEY idx_start (starts_at, id),
  KEY idx_end (ends_at, id),
  CONSTRAINT ck_sales_sale_remaining CHECK (remaining BETWEEN 0 AND stock)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Flash sales of vouchers';

CREATE TABLE sales_edition (
  sale_id               BIGINT       NOT NULL COMMENT 'The sale',
  version               BIGINT       NOT NULL COMMENT 'Its version',
  shop_id               BIGINT       NOT NULL COMMENT 'The shop that honours the vouchers',
  title                 VARCHAR(128) NOT NULL COMMENT 'The title then',
  voucher_valid_from    DATETIME(3)  NULL     COMMENT 'No voucher is valid before this, UTC',
  voucher_valid_seconds BIGINT       NOT NULL COMMENT 'How long a voucher is valid',
  created_at            DATETIME(3)  NOT NULL COMMENT 'When the sale got this version, UTC',
  PRIMARY KEY (sale_id, version)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'What each version of a sale offered, which its orders keep';

CREATE TABLE sales_order (
  id             BIGINT      NOT NULL COMMENT 'Snowflake id, made before the order is decided',
  sale_id        BIGINT      NOT NULL COMMENT 'The sale',
  sale_version   BIGINT      NOT NULL COMMENT 'The edition of the sale that was ordered',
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
  KEY idx_member (member_id, id),
  KEY idx_deadline (pay_by)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Orders, and queued orders that were rejected';

CREATE TABLE sales_voucher (
  order_id    BIGINT      NOT NULL COMMENT 'The order, whose status tells whether it can still be redeemed',
  code        CHAR(16)    NOT NULL COMMENT '80 random bits, in Crockford base 32',
  valid_from  DATETIME(3) NOT NULL COMMENT 'The first moment to redeem it, UTC',
  valid_until DATETIME(3) NOT NULL COMMENT 'The first moment too late to redeem it, UTC',
  created_at  DATETIME(3) NOT NULL COMMENT 'When the order was paid, UTC',
  PRIMARY KEY (order_id),
  UNIQUE KEY uk_code (code)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'One for each order that was paid';

CREATE TABLE sales_payment (
  id           BIGINT         NOT NULL COMMENT 'Snowflake id',
  order_id     BIGINT         NOT NULL COMMENT 'The order that it was meant for',
  reference    VARBINARY(512) NOT NULL COMMENT 'What the payment service calls it',
  amount_cents BIGINT         NOT NULL COMMENT 'What was paid',
  status       TINYINT        NOT NULL COMMENT '1 applied, 2 owed_back, 3 returned',
  owed_because TINYINT        NULL     COMMENT 'Unless applied: 1 too_late, 2 already_paid, 3 wrong_amount, 4 refunded',
  created_at   DATETIME(3)    NOT NULL COMMENT 'When it was first reported, UTC',
  updated_at   DATETIME(3)    NOT NULL COMMENT 'When its status last changed, UTC',
  PRIMARY KEY (id),
  UNIQUE KEY uk_reference (reference),
  KEY idx_order (order_id, id),
  KEY idx_status (status, id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Every payment that was reported';

CREATE TABLE sales_gate_return (
  order_id   BIGINT      NOT NULL COMMENT 'An order of a queued sale that was cancelled, expired or refunded',
  sale_id    BIGINT      NOT NULL COMMENT 'Its sale',
  member_id  BIGINT      NOT NULL COMMENT 'Its buyer',
  created_at DATETIME(3) NOT NULL COMMENT 'When the unit went back to the stock, UTC',
  PRIMARY KEY (order_id),
  KEY idx_sale (sale_id, order_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Units that a gate in Redis may not have got back yet';
