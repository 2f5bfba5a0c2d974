//! Members' reports of posts and comments.

mod file;
mod queue;

use jishi_kernel::input::{FromJson, Invalid, choice};
use jishi_kernel::{CommentId, Id, MemberId, PostId, ReportId, Result, Timestamp};
use jishi_platform::db::{FromRow, Row, Sql, Transaction};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

pub use self::file::NewReport;
pub use self::queue::{QueuedReport, ReportQuery};
use crate::status::ContentStatus;

const COLUMNS: &str = "SELECT r.id, r.target_id, r.post_id, r.reporter_id, r.category, r.note, r.status, r.created_at, r.updated_at";

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
pub struct Report {
    pub id: ReportId,
    pub post_id: PostId,
    /// If it is a comment on that post that is reported.
    pub comment_id: Option<CommentId>,
    pub reporter_id: MemberId,
    pub category: ReportCategory,
    pub note: Option<String>,
    pub status: ReportStatus,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReportCategory {
    Spam = 1,
    Abuse = 2,
    Illegal = 3,
    Misleading = 4,
    Other = 5,
}

impl FromJson for ReportCategory {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        choice(value, "spam, abuse, illegal, misleading or other")
    }
}

/// `upheld`: an operator hid the content. `moot`: its author deleted it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReportStatus {
    Open = 1,
    Upheld = 2,
    Dismissed = 3,
    Moot = 4,
}

impl FromJson for ReportStatus {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        choice(value, "open, upheld, dismissed or moot")
    }
}

impl FromRow for Report {
    fn from_row(row: &Row) -> Result<Self> {
        use ReportCategory::*;
        use ReportStatus::*;
        let (target_id, post_id): (i64, PostId) = (row.get("target_id")?, row.id("post_id")?);
        Ok(Self {
            id: row.id("id")?,
            post_id,
            comment_id: (target_id != post_id.get()).then(|| CommentId::new(target_id)),
            reporter_id: row.id("reporter_id")?,
            category: row.variant("category", &[Spam, Abuse, Illegal, Misleading, Other], |category| {
                category as i64
            })?,
            note: row.optional("note")?,
            status: row.variant("status", &[Open, Upheld, Dismissed, Moot], |status| status as i64)?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
        })
    }
}

impl Report {
    fn target_id(&self) -> i64 {
        self.comment_id.map_or(self.post_id.get(), Id::get)
    }
}

pub fn select() -> Sql {
    Sql::new(COLUMNS).push(" FROM posts_report AS r")
}

/// Closes the open reports of a post or comment that has been hidden or deleted. Its post must be locked.
pub async fn follow(
    transaction: &mut Transaction,
    target_id: i64,
    status: ContentStatus,
    now: Timestamp,
) -> Result<()> {
    match status {
        ContentStatus::Visible => Ok(()),
        ContentStatus::Hidden => close(transaction, target_id, ReportStatus::Upheld, now).await,
        ContentStatus::Deleted => close(transaction, target_id, ReportStatus::Moot, now).await,
    }
}

/// For a post whose author is erased.
pub async fn forget_text(transaction: &mut Transaction, id: PostId) -> Result<()> {
    let sql = Sql::new("UPDATE posts_report SET title = NULL, summary = NULL WHERE target_id = ?");
    transaction.execute(sql.bind(id.get())).await.map(drop)
}

async fn close(
    transaction: &mut Transaction,
    target_id: i64,
    outcome: ReportStatus,
    now: Timestamp,
) -> Result<()> {
    // With `status =`, SQLite would walk the whole queue.
    let sql =
        Sql::new("UPDATE posts_report SET status = ?, updated_at = ? WHERE target_id = ? AND status < ?");
    transaction
        .execute(sql.bind(outcome as i64).bind(now).bind(target_id).bind(ReportStatus::Upheld as i64))
        .await
        .map(drop)
}
