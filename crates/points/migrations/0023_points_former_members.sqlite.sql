CREATE TABLE points_former_member (
  handle_hash         INTEGER NOT NULL,
  member_id           INTEGER NOT NULL,
  successor_member_id INTEGER,
  collected           INTEGER NOT NULL,
  expires_at          INTEGER NOT NULL,
  created_at          INTEGER NOT NULL,
  updated_at          INTEGER NOT NULL,
  PRIMARY KEY (handle_hash, member_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX points_former_member_idx_member ON points_former_member (member_id);
CREATE INDEX points_former_member_idx_successor ON points_former_member (successor_member_id);
CREATE INDEX points_former_member_idx_expires ON points_former_member (expires_at);
