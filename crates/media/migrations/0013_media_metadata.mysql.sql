ALTER TABLE media_upload
  ADD COLUMN has_metadata TINYINT NOT NULL DEFAULT 1 COMMENT '0 no, 1 the file was stored as it came, and is yet to be stripped',
  MODIFY COLUMN status TINYINT NOT NULL COMMENT '1 available, 2 withheld: a hidden post uses it, or nothing any more, 3 being removed',
  ADD KEY idx_metadata (has_metadata, id);

UPDATE media_upload SET has_metadata = 0 WHERE file_type IN (1, 2);
