//! Removing the metadata of videos and GIFs that an earlier release stored unchanged.
//!
//! A job goes through them all. A file that is requested before the job reaches it is stripped first.

use std::sync::Arc;

use bytes::Bytes;
use jishi_kernel::{Error, Id, MediaId, Result};
use jishi_platform::db::{Sql, Table};

use crate::files::ORIGINAL;
use crate::metadata::{self, Damaged};
use crate::model::Upload;
use crate::store::{self, UploadRow};
use crate::{Media, errors};

const BATCH_SIZE: i64 = 128;

impl Media {
    pub(crate) async fn strip_all(&self) -> Result<()> {
        let mut outcome = Ok(());
        let mut last_id = MediaId::new(0);
        loop {
            let next =
                Sql::new("SELECT id FROM media_upload WHERE has_metadata = 1 AND id > ? ORDER BY id LIMIT ?");
            let ids: Vec<MediaId> = self.platform.db.all(next.bind(last_id).bind(BATCH_SIZE)).await?;
            if ids.is_empty() {
                return outcome;
            }
            for id in ids {
                last_id = id;
                match self.strip(id).await {
                    Ok(()) | Err(Error::NotFound(_)) => {}
                    // One failure must not hold up the other files.
                    failure => outcome = failure,
                }
            }
        }
    }

    pub(crate) async fn strip_before_serving(self: &Arc<Self>, id: MediaId) -> Result<()> {
        let media = self.clone();
        // It runs to completion. Otherwise a player that gives up early would restart it again and again.
        self.platform.tasks.run_to_completion(async move { media.strip(id).await }).await
    }

    /// A file that is missing stays on the list, since it may yet be copied into place.
    async fn strip(&self, id: MediaId) -> Result<()> {
        let _one_at_a_time = self.stripping.lock().await;
        let stored: Option<UploadRow> = self.platform.db.one(store::select(&[id])).await?;
        let Some(UploadRow { upload, has_metadata: true, .. }) = stored else { return Ok(()) };
        let mut file = Vec::from(self.files.read(id, ORIGINAL).await?.ok_or_else(errors::no_upload)?);
        let stripping = tokio::task::spawn_blocking(move || {
            if let Err(Damaged) = metadata::strip(upload.file_type, &mut file) {
                tracing::warn!(upload = %id, "a stored file is damaged, so a part of it may still hold metadata");
            }
            Bytes::from(file)
        });
        self.files.put(id, ORIGINAL, stripping.await.map_err(Error::internal)?).await?;
        self.require_not_removed(id).await?;
        let mark = UploadRow::update()
            .set(UploadRow::HAS_METADATA, false)
            .set(UploadRow::UPDATED_AT, self.platform.clock.now())
            .and_eq(Upload::ID, id);
        self.platform.db.execute(mark).await.map(drop)
    }
}
