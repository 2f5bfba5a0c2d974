//! The rows of uploads and of their uses.

use std::time::Duration;

use jishi_kernel::{MediaId, MemberId, Result, Timestamp};
use jishi_platform::cache::Cacheable;
use jishi_platform::db::{Database, Sql, Table};

use crate::model::{Holder, Status, Upload};

/// How long an upload that nothing uses is kept.
pub const UNUSED_RETENTION: Duration = Duration::from_secs(24 * 3600);

#[derive(Table)]
#[table("media_upload")]
pub struct UploadRow {
    #[column(flatten)]
    pub upload: Upload,
    pub status: Status,
    /// An earlier release stored the file with its metadata.
    pub has_metadata: bool,
    /// `None` while something uses it.
    pub expires_at: Option<Timestamp>,
    pub updated_at: Timestamp,
}

impl UploadRow {
    pub fn new(upload: Upload) -> Self {
        Self {
            status: Status::Available,
            has_metadata: false,
            expires_at: Some(upload.created_at + UNUSED_RETENTION),
            updated_at: upload.created_at,
            upload,
        }
    }
}

#[derive(Table)]
#[table("media_use")]
pub struct UseRow {
    #[column(key)]
    pub holder_id: i64,
    #[column(key)]
    pub holder_kind: Holder,
    #[column(key)]
    pub sort_order: i64,
    pub media_id: MediaId,
    pub is_hidden: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

pub fn select(ids: &[MediaId]) -> Sql {
    UploadRow::select().and_in(Upload::ID, ids)
}

impl Cacheable for Upload {
    type Id = MediaId;
    const NAME: &'static str = "media:upload";

    fn id(&self) -> MediaId {
        self.id
    }

    /// It never changes.
    fn version(&self) -> i64 {
        1
    }

    async fn load(db: &Database, ids: &[MediaId]) -> Result<Vec<Self>> {
        db.all(select(ids)).await
    }
}

/// The uploads among `ids` that `member_id` may use, in that order.
pub fn usable_by(rows: &[UploadRow], member_id: MemberId, ids: &[MediaId]) -> Vec<Upload> {
    let usable =
        || rows.iter().filter(|row| row.upload.member_id == member_id && row.status != Status::BeingRemoved);
    ids.iter().filter_map(|id| Some(usable().find(|row| row.upload.id == *id)?.upload.clone())).collect()
}
