CREATE TABLE accounts_banned_phone (
  phone_hash BIGINT      NOT NULL COMMENT 'A keyed hash of the phone',
  created_at DATETIME(3) NOT NULL COMMENT 'When its member was erased, UTC',
  PRIMARY KEY (phone_hash)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'The phones of members who were erased while they were banned';

-- Members who were erased (status 4) with an order that is pending (1) or paid (2). A job closes those orders.
INSERT INTO sales_erasure (member_id, created_at)
SELECT p.id, p.updated_at FROM profiles_profile AS p
WHERE p.status = 4 AND EXISTS (SELECT 1 FROM sales_order AS o WHERE o.member_id = p.id AND o.status IN (1, 2));
