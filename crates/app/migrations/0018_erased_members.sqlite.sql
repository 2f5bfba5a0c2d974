CREATE TABLE accounts_banned_phone (
  phone_hash INTEGER NOT NULL PRIMARY KEY,
  created_at INTEGER NOT NULL
) STRICT;

-- Members who were erased (status 4) with an order that is pending (1) or paid (2). A job closes those orders.
INSERT INTO sales_erasure (member_id, created_at)
SELECT p.id, p.updated_at FROM profiles_profile AS p
WHERE p.status = 4 AND EXISTS (SELECT 1 FROM sales_order AS o WHERE o.member_id = p.id AND o.status IN (1, 2));
