ALTER TABLE points_account ADD COLUMN owed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE points_account ADD COLUMN tier_from INTEGER NOT NULL DEFAULT 0;

-- What earlier refunds (kind 8) could not take back.
UPDATE points_account SET owed = (
  SELECT SUM(e.amount - e.earned) FROM points_entry AS e WHERE e.member_id = points_account.member_id AND e.kind = 8
) WHERE member_id IN (
  SELECT member_id FROM points_entry
  WHERE source_key > 'reversals/orders/' AND source_key < 'reversals/orders0' AND kind = 8 AND amount <> earned
);
