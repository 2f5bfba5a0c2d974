//! The uploads' part in a backup.

use bytes::Bytes;
use jishi_kernel::{MediaId, Result, boxed};
use jishi_platform::db::{Database, Sql, Transaction};
use jishi_platform::metrics::Metrics;

use crate::files::{Files, ORIGINAL, Storage, THUMBNAIL};
use crate::model::Status;

/// The other sizes are made again when they are asked for.
const BACKED_UP_FILES: [&str; 2] = [ORIGINAL, THUMBNAIL];

/// The store of files, for a command.
pub struct BackupStore(Files);

#[boxed]
impl BackupStore {
    pub fn new(storage: Storage) -> Self {
        Self(Files::new(storage, &Metrics::default()))
    }

    pub async fn uploads_in(snapshot: &mut Transaction) -> Result<Vec<MediaId>> {
        let mut ids = Vec::new();
        let kept = Sql::new("SELECT id FROM media_upload WHERE status <> ?").bind(Status::BeingRemoved);
        snapshot.for_each(kept, |row| row.get("id").map(|id| ids.push(id))).await?;
        Ok(ids)
    }

    /// Whether missing files are a fault. An unused upload may be under way, have failed, or have just been removed.
    pub async fn is_in_use(db: &Database, id: MediaId) -> Result<bool> {
        let used = Sql::new("SELECT 1 FROM media_upload WHERE id = ? AND expires_at IS NULL").bind(id);
        Ok(db.one::<i64>(used).await?.is_some())
    }

    /// The name and content of each file, the original first. Without the original, the list is empty.
    pub async fn read(&self, id: MediaId) -> Result<Vec<(&'static str, Bytes)>> {
        let mut files = Vec::new();
        for name in BACKED_UP_FILES {
            let Some(content) = self.0.read(id, name).await? else { break };
            files.push((name, content));
        }
        Ok(files)
    }

    pub async fn write(&self, id: MediaId, name: &str, content: Vec<u8>) -> Result<()> {
        self.0.put(id, name, content.into()).await
    }
}
