ALTER TABLE points_account
  ADD COLUMN owed      BIGINT NOT NULL DEFAULT 0 COMMENT 'Awards that were taken back after they had been spent, and are still to be collected',
  ADD COLUMN tier_from BIGINT NOT NULL DEFAULT 0 COMMENT 'The threshold that tier_level had when the member was placed in it';

ALTER TABLE points_account
  MODIFY tier_level BIGINT NOT NULL COMMENT 'From 1, as the last event told. Spending lowers it only at night';

ALTER TABLE points_entry
  MODIFY kind TINYINT NOT NULL COMMENT '1 earn, 2 spend, 3 adjustment, 4 opening, 5 reversal, 6 check_in, 7 order_paid, 8 order_refunded, 9 post_published, 10 profile_completed, 11 post_removed, 12 post_restored, 13 collection',
  MODIFY told_balance BIGINT NULL COMMENT 'The balance in the reply, if the entry was queued or a collection followed it';

-- What earlier refunds (kind 8) could not take back.
UPDATE points_account SET owed = (
  SELECT SUM(e.amount - e.earned) FROM points_entry AS e WHERE e.member_id = points_account.member_id AND e.kind = 8
) WHERE member_id IN (
  SELECT member_id FROM points_entry
  WHERE source_key > 'reversals/orders/' AND source_key < 'reversals/orders0' AND kind = 8 AND amount <> earned
);
