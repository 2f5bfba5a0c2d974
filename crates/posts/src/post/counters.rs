//! A post's counters. They change far more often than the post, so they are cached apart from it.

use std::time::Duration;

use jishi_kernel::{PostId, Result, Timestamp};
use jishi_platform::cache::{Cacheable, Lifetime};
use jishi_platform::db::{Columns, Database};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Serialize, Deserialize, Columns)]
pub struct Counters {
    pub like_count: i64,
    pub comment_count: i64,
    pub view_count: i64,
    #[column(name = "counts_version")]
    pub version: i64,
    /// The time of the last like, comment, vote or edit by the author.
    pub active_at: Timestamp,
}

impl Counters {
    pub fn new(created_at: Timestamp) -> Self {
        Self { like_count: 0, comment_count: 0, view_count: 0, version: 1, active_at: created_at }
    }
}

#[derive(Clone, Copy)]
pub struct Increments {
    pub likes: i64,
    pub comments: i64,
}

impl Increments {
    pub const NONE: Self = Self { likes: 0, comments: 0 };
}

/// The cache entry.
#[derive(Clone, Serialize, Deserialize, Columns)]
pub struct PostCounters {
    pub id: PostId,
    #[column(flatten)]
    pub counters: Counters,
}

impl Cacheable for PostCounters {
    type Id = PostId;
    const NAME: &'static str = "posts:counts";
    /// Likes and comments invalidate the entry. Views are too frequent for that, so it expires soon.
    const LIFETIME: Lifetime =
        Lifetime { fresh: Duration::from_secs(2), in_process: Duration::from_secs(3), in_redis: None };

    fn id(&self) -> PostId {
        self.id
    }

    fn version(&self) -> i64 {
        self.counters.version
    }

    async fn load(db: &Database, ids: &[PostId]) -> Result<Vec<Self>> {
        db.all(Self::select_from("posts_post").and_in(Self::ID, ids)).await
    }
}
