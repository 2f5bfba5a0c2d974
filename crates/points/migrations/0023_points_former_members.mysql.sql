CREATE TABLE points_former_member (
  handle_hash         BIGINT      NOT NULL COMMENT 'A keyed hash of a phone or a subject that was given up',
  member_id           BIGINT      NOT NULL COMMENT 'Who gave it up, or a predecessor of theirs',
  successor_member_id BIGINT      NULL     COMMENT 'Who took the phone or subject last; null until someone does',
  collected           BIGINT      NOT NULL COMMENT 'How much of what the member owes was collected from successors. Each of their rows has the whole sum',
  expires_at          DATETIME(3) NOT NULL COMMENT 'When the row is deleted, UTC',
  created_at          DATETIME(3) NOT NULL COMMENT 'When the row was written, UTC',
  updated_at          DATETIME(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (handle_hash, member_id),
  KEY idx_member (member_id),
  KEY idx_successor (successor_member_id),
  KEY idx_expires (expires_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Members with a ledger who have given up a phone or subject, and who has it now';
