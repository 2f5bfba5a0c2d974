//! Setting likes through the batchers, and finding what a member has marked on a page.

use std::sync::Arc;

use jishi_kernel::{CommentId, Id, MemberId, PostId, Result, boxed};
use jishi_platform::Platform;
use jishi_platform::batcher::Batcher;
use jishi_platform::cache::Memo;
use jishi_platform::db::Table;

use super::batch::{LikeBatchHandler, LikeChange};
use super::comment_batch::{CommentLikeBatchHandler, CommentLikeChange};
use super::comment_store::{CommentLikeKey, CommentLikeRow};
use super::recent::{RecentComments, RecentIds, RecentPosts};
use super::store::{LikeKey, LikeRow};
use crate::favorite::store::FavoriteRow;

/// Which posts of a page the viewer likes, and which are their favourites.
#[derive(Clone, Default, PartialEq)]
pub struct Marks {
    pub liked: Vec<PostId>,
    pub favorited: Vec<PostId>,
}

pub struct Likes {
    platform: Platform,
    post_batcher: Batcher<LikeBatchHandler>,
    comment_batcher: Batcher<CommentLikeBatchHandler>,
    recent_post_cache: Memo<RecentPosts>,
    recent_comment_cache: Memo<RecentComments>,
}

#[boxed]
impl Likes {
    pub fn start(platform: &Platform) -> Self {
        Self {
            platform: platform.clone(),
            post_batcher: Batcher::start(platform, Arc::new(LikeBatchHandler(platform.clone()))),
            comment_batcher: Batcher::start(platform, Arc::new(CommentLikeBatchHandler(platform.clone()))),
            recent_post_cache: platform.caches.memo(),
            recent_comment_cache: platform.caches.memo(),
        }
    }

    pub async fn set(&self, member_id: MemberId, post_id: PostId, is_liked: bool) -> Result<()> {
        let key = LikeKey { member_id, post_id };
        self.post_batcher.submit(post_id.get(), LikeChange { key, is_liked }).await?
    }

    /// `post_id` is the post of the comment.
    pub async fn set_on_comment(&self, key: CommentLikeKey, post_id: PostId, is_liked: bool) -> Result<()> {
        self.comment_batcher.submit(post_id.get(), CommentLikeChange { key, post_id, is_liked }).await?
    }

    /// Returns those of `ids` that `viewer` likes.
    pub async fn filter_liked_comments(
        &self,
        viewer: Option<MemberId>,
        ids: &[CommentId],
    ) -> Result<Vec<CommentId>> {
        let Some(member_id) = viewer.filter(|_| !ids.is_empty()) else { return Ok(Vec::new()) };
        let db = &self.platform.db;
        let load = || async {
            let liked = RecentIds::load(db, CommentLikeRow::TABLE, "comment_id", member_id).await?;
            Ok(RecentComments { liked })
        };
        self.recent_comment_cache.get(member_id.get(), load).await?.liked.filter(db, ids).await
    }
}

/// Not boxed, since every page of a feed calls it.
impl Likes {
    pub async fn marks(&self, viewer: Option<MemberId>, ids: &[PostId]) -> Result<Marks> {
        let Some(member_id) = viewer else { return Ok(Marks::default()) };
        let db = &self.platform.db;
        let load = || async {
            let liked = RecentIds::load(db, LikeRow::TABLE, "post_id", member_id).await?;
            let favorited = RecentIds::load(db, FavoriteRow::TABLE, "post_id", member_id).await?;
            Ok(RecentPosts { liked, favorited })
        };
        let recent = self.recent_post_cache.get(member_id.get(), load).await?;
        let liked = recent.liked.filter(db, ids).await?;
        let favorited = recent.favorited.filter(db, ids).await?;
        Ok(Marks { liked, favorited })
    }
}
