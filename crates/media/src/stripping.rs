//! Removing the metadata of videos and GIFs that an earlier release stored as they came.
//!
//! A job goes through them all. One that is asked for before its turn is stripped before it is served.

use std::sync::Arc;

use bytes::Bytes;
use jishi_kernel::{Error, Id, MediaId, Result};
use jishi_platform::db::Sql;

use crate::files::ORIGINAL;
use crate::metadata::{self, Damaged};
use crate::store::{self, Stored};
use crate::{Media, not_found};

const PER_ROUND: i64 = 128;

impl Media {
    pub(crate) async fn strip_all(&self) -> Result<()> {
        let mut outcome = Ok(());
        let mut last_id = 0;
        loop {
            let next =
                Sql::new("SELECT id FROM media_upload WHERE has_metadata = 1 AND id > ? ORDER BY id LIMIT ?");
            let ids: Vec<i64> = self.platform.db.all(next.bind(last_id).bind(PER_ROUND)).await?;
            if ids.is_empty() {
                return outcome;
            }
            for id in ids {
                last_id = id;
                match self.strip(MediaId::new(id)).await {
                    Ok(()) | Err(Error::NotFound(_)) => {}
                    // It must not hold up the others.
                    failure => outcome = failure,
                }
            }
        }
    }

    pub(crate) async fn strip_before_serving(self: &Arc<Self>, id: MediaId) -> Result<()> {
        let media = self.clone();
        // To the end, or a player that gives up early would start it over and over.
        self.platform.tasks.to_the_end(async move { media.strip(id).await }).await
    }

    /// A file that is missing stays on the list, since it may yet be copied into place.
    async fn strip(&self, id: MediaId) -> Result<()> {
        let _one_at_a_time = self.stripping.lock().await;
        let stored: Option<Stored> = self.platform.db.one(store::select(&[id])).await?;
        let Some(Stored { upload, has_metadata: true, .. }) = stored else { return Ok(()) };
        let mut file = Vec::from(self.files.read(id, ORIGINAL).await?.ok_or_else(not_found)?);
        let stripping = tokio::task::spawn_blocking(move || {
            if let Err(Damaged) = metadata::strip(upload.file_type, &mut file) {
                tracing::warn!(upload = %id, "a stored file is damaged, so a part of it may still hold metadata");
            }
            Bytes::from(file)
        });
        self.files.put(id, ORIGINAL, stripping.await.map_err(Error::internal)?).await?;
        self.require_not_removed(id).await?;
        let mark = Sql::new("UPDATE media_upload SET has_metadata = 0, updated_at = ? WHERE id = ?");
        self.platform.db.execute(mark.bind(self.platform.clock.now()).bind(id.get())).await.map(drop)
    }
}
