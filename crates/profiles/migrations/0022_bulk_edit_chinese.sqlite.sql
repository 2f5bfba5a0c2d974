ALTER TABLE profiles_bulk_edit ADD COLUMN detail_zh TEXT;
ALTER TABLE profiles_bulk_result ADD COLUMN detail_zh TEXT;
