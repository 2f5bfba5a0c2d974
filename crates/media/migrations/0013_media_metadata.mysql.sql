ALTER TABLE media_upload
  ADD COLUMN has_metadata TINYINT NOT NULL DEFAULT 1 COMMENT '0 no, 1 the file was stored as it came, and is yet to be stripped',
  MODIFY COLUMN file_type TINYINT NOT NULL COMMENT '1 JPEG, 2 PNG, 3 GIF, 4 MP4, 5 QuickTime, 6 WebM, 7 WebP',
  MODIFY COLUMN status TINYINT NOT NULL COMMENT '1 available, 2 withheld: a hidden post uses it, or nothing any more, 3 being removed',
  ADD KEY idx_metadata (has_metadata, id);

UPDATE media_upload SET has_metadata = 0 WHERE file_type IN (1, 2);

ALTER TABLE media_use
  MODIFY COLUMN holder_kind TINYINT NOT NULL COMMENT '1 the media of a post, 2 its body, 3 the media of a draft, 4 its body, 5 an avatar, 6 former avatars';
