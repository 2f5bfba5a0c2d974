use jishi_kernel::{Id, MediaId, MemberId, Result};
use jishi_platform::cache::Cacheable;
use jishi_platform::db::{Database, FromRow, Row, Sql};

use crate::model::{FileType, Status};
use crate::{GRACE, Upload};

pub const COLUMNS: &str = "SELECT m.id, m.member_id, m.file_type, m.size_bytes, m.width, m.height, m.status, m.has_metadata, \
     m.created_at";

pub fn select(ids: &[MediaId]) -> Sql {
    Sql::new(COLUMNS).push(" FROM media_upload AS m WHERE m.id IN").push_ids(ids)
}

impl FromRow for Upload {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.id("id")?,
            member_id: row.id("member_id")?,
            file_type: row.variant("file_type", &FileType::ALL, |file_type| file_type as i64)?,
            size_bytes: row.get("size_bytes")?,
            width: row.optional("width")?,
            height: row.optional("height")?,
            created_at: row.get("created_at")?,
        })
    }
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

pub struct Stored {
    pub upload: Upload,
    pub status: Status,
    /// An earlier release stored it as it came.
    pub has_metadata: bool,
}

impl FromRow for Stored {
    fn from_row(row: &Row) -> Result<Self> {
        let all = [Status::Available, Status::Withheld, Status::BeingRemoved];
        Ok(Self {
            upload: Upload::from_row(row)?,
            status: row.variant("status", &all, |status| status as i64)?,
            has_metadata: row.get("has_metadata")?,
        })
    }
}

/// Those of `ids` that `member_id` may use, in that order.
pub fn own(rows: &[Stored], member_id: MemberId, ids: &[MediaId]) -> Vec<Upload> {
    let usable =
        || rows.iter().filter(|row| row.upload.member_id == member_id && row.status != Status::BeingRemoved);
    ids.iter().filter_map(|id| Some(usable().find(|row| row.upload.id == *id)?.upload.clone())).collect()
}

pub fn insert(upload: &Upload) -> Sql {
    let Upload { id, member_id, file_type, size_bytes, width, height, created_at } = *upload;
    let sql = Sql::new(
        "INSERT INTO media_upload (id, member_id, file_type, size_bytes, width, height, status, expires_at, \
         created_at, updated_at, has_metadata) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
    );
    let sql = sql
        .bind(id.get())
        .bind(member_id.get())
        .bind(file_type as i64)
        .bind(size_bytes)
        .bind(width)
        .bind(height);
    sql.bind(Status::Available as i64).bind(created_at + GRACE).bind(created_at).bind(created_at)
}
