ALTER TABLE media_upload ADD COLUMN has_metadata INTEGER NOT NULL DEFAULT 1;
UPDATE media_upload SET has_metadata = 0 WHERE file_type IN (1, 2);
CREATE INDEX media_upload_idx_metadata ON media_upload (has_metadata, id);
