//! A post's counters. They change far more often than the post, so they are cached apart from it.

use std::time::Duration;

use jishi_kernel::{Id, PostId, Result, Timestamp};
use jishi_platform::cache::{Cacheable, Invalidation, Lifetime};
use jishi_platform::db::{Database, FromRow, Row, Sql, Transaction};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Counts {
    id: PostId,
    pub likes: i64,
    pub comments: i64,
    pub views: i64,
    version: i64,
    pub active_at: Timestamp,
}

impl FromRow for Counts {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.id("id")?,
            likes: row.get("like_count")?,
            comments: row.get("comment_count")?,
            views: row.get("view_count")?,
            version: row.get("counts_version")?,
            active_at: row.get("active_at")?,
        })
    }
}

impl Cacheable for Counts {
    type Id = PostId;
    const NAME: &'static str = "posts:counts";
    /// Invalidated by likes and comments, but not by views, which are too many.
    const LIFETIME: Lifetime =
        Lifetime { fresh: Duration::from_secs(2), in_process: Duration::from_secs(3), in_redis: None };

    fn id(&self) -> PostId {
        self.id
    }

    fn version(&self) -> i64 {
        self.version
    }

    async fn load(db: &Database, ids: &[PostId]) -> Result<Vec<Self>> {
        let sql = Sql::new(
            "SELECT id, like_count, comment_count, view_count, counts_version, active_at FROM posts_post WHERE id IN",
        );
        db.all(sql.push_ids(ids)).await
    }
}

impl Counts {
    /// The post must be locked. Returns the invalidation for the event that tells of it.
    pub async fn add(
        &self,
        transaction: &mut Transaction,
        likes: i64,
        comments: i64,
        active_at: Timestamp,
    ) -> Result<Invalidation> {
        let sql = Sql::new(
            "UPDATE posts_post SET like_count = like_count + ?, comment_count = comment_count + ?, \
             counts_version = counts_version + 1, active_at = ? WHERE id = ?",
        );
        transaction
            .execute(sql.bind(likes).bind(comments).bind(active_at.max(self.active_at)).bind(self.id.get()))
            .await?;
        Ok(Invalidation::of(&Self { version: self.version + 1, ..*self }))
    }
}
