//! Setting likes through the batcher, and finding which posts of a page a member likes.

use std::sync::Arc;

use jishi_kernel::{Id, MemberId, PostId, Result};
use jishi_platform::Platform;
use jishi_platform::batcher::Batcher;
use jishi_platform::cache::Memo;
use jishi_platform::db::Sql;

use super::batch::{LikeBatchHandler, LikeChange};
use super::store::{LikeKey, LikeRow, RecentLikes};

const MAX_RECENT_LIKES: usize = 500;

pub struct Likes {
    platform: Platform,
    batcher: Batcher<LikeBatchHandler>,
    recent_cache: Memo<RecentLikes>,
}

impl Likes {
    pub fn start(platform: &Platform) -> Self {
        Self {
            platform: platform.clone(),
            batcher: Batcher::start(platform, Arc::new(LikeBatchHandler(platform.clone()))),
            recent_cache: platform.caches.memo(),
        }
    }

    pub async fn set(&self, member_id: MemberId, post_id: PostId, is_liked: bool) -> Result<()> {
        let key = LikeKey { member_id, post_id };
        self.batcher.submit(post_id.get(), LikeChange { key, is_liked }).await?
    }

    /// Returns those of `ids` that `viewer` likes.
    pub async fn filter_liked(&self, viewer: Option<MemberId>, ids: &[PostId]) -> Result<Vec<PostId>> {
        let Some(member_id) = viewer else { return Ok(Vec::new()) };
        let db = &self.platform.db;
        let select = || Sql::new("SELECT post_id FROM posts_like").and_eq(LikeRow::MEMBER_ID, member_id);
        let load = || async {
            let newest = select().push(" ORDER BY post_id DESC LIMIT ?").bind(MAX_RECENT_LIKES as i64);
            db.all(newest).await.map(RecentLikes)
        };
        let RecentLikes(recent) = &*self.recent_cache.get(member_id.get(), load).await?;
        if recent.get(MAX_RECENT_LIKES - 1).is_some_and(|oldest| ids.iter().any(|id| id < oldest)) {
            return Box::pin(db.all(select().and_in(LikeRow::POST_ID, ids))).await;
        }
        Ok(ids.iter().copied().filter(|id| recent.binary_search_by(|liked| id.cmp(liked)).is_ok()).collect())
    }
}
