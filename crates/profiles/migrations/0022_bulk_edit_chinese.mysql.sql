ALTER TABLE profiles_bulk_edit
  ADD COLUMN detail_zh VARCHAR(255) NULL COMMENT 'The detail in Chinese; null if it has one language only';

ALTER TABLE profiles_bulk_result
  ADD COLUMN detail_zh VARCHAR(500) NULL COMMENT 'The detail in Chinese; null if it has one language only';
