//! Storing a batch of likes of comments. Concurrent likes under one post share a transaction.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jishi_events::{CommentLikeData, CommentLiked, CommentUnliked, Event};
use jishi_kernel::{Id, PostId, Result};
use jishi_platform::Platform;
use jishi_platform::batcher::BatchHandler;
use jishi_platform::cache::Invalidation;
use jishi_platform::db::{Sql, Table};

use super::comment_store::{self, CommentLikeKey};
use super::recent::RecentComments;
use crate::comment::model::Comment;
use crate::errors;
use crate::list_versions::CachedList;
use crate::post::model::Post;
use crate::status::ContentStatus;

pub struct CommentLikeChange {
    pub key: CommentLikeKey,
    pub post_id: PostId,
    pub is_liked: bool,
}

pub struct CommentLikeBatchHandler(pub Platform);

impl BatchHandler for CommentLikeBatchHandler {
    type Item = CommentLikeChange;
    type Outcome = Result<()>;
    const NAME: &'static str = "comment_likes";

    async fn settle(&self, changes: &[CommentLikeChange]) -> Result<Vec<Result<()>>> {
        let mut write = self.0.write().await?;
        let post_ids = Vec::from_iter(BTreeSet::from_iter(changes.iter().map(|change| change.post_id)));
        let lock = Sql::new("SELECT id FROM posts_post").and_in(Post::ID, &post_ids).for_update();
        write.all::<PostId>(lock).await?;
        let ids = Vec::from_iter(BTreeSet::from_iter(changes.iter().map(|change| change.key.comment_id)));
        let found: Vec<Comment> = write.all(Comment::select().and_in(Comment::ID, &ids)).await?;
        let comments: HashMap<_, _> = found.iter().map(|comment| (comment.id, comment)).collect();

        // If a member changes the same like twice in a batch, the later change wins.
        let mut wanted = BTreeMap::new();
        let accept = |change: &CommentLikeChange| {
            comments
                .get(&change.key.comment_id)
                .filter(|comment| !change.is_liked || comment.status == ContentStatus::Visible)
                .ok_or_else(errors::no_comment)?;
            wanted.insert(change.key, change.is_liked);
            Ok(())
        };
        let outcomes = changes.iter().map(accept).collect();
        let keys = Vec::from_iter(wanted.keys().copied());
        let existing = comment_store::find_existing(&mut write, &keys).await?;
        wanted.retain(|key, is_liked| existing.contains(key) != *is_liked);
        if wanted.is_empty() {
            return Ok(outcomes);
        }

        let now = self.0.clock.now();
        let (removed, added): (Vec<CommentLikeKey>, Vec<CommentLikeKey>) =
            wanted.keys().partition(|key| existing.contains(key));
        comment_store::delete(&mut write, &removed).await?;
        comment_store::insert(&mut write, &added, now).await?;

        let mut increments = BTreeMap::<_, i64>::new();
        for (CommentLikeKey { member_id, comment_id }, is_liked) in wanted {
            let Comment { post_id, parent_id, author_id, .. } = *comments[&comment_id];
            *increments.entry(comment_id).or_default() += if is_liked { 1 } else { -1 };
            let data = CommentLikeData { comment_id, post_id, parent_id: parent_id.0, member_id, author_id };
            write.emit(if is_liked { CommentLiked(data).at(now) } else { CommentUnliked(data).at(now) });
            write.invalidate(Invalidation::of_memo::<RecentComments>(member_id.get()));
        }
        for (id, increment) in increments {
            let add = Sql::new("UPDATE posts_comment SET like_count = like_count + ?").bind(increment);
            write.execute(add.and_eq(Comment::ID, id)).await?;
            write.invalidate(CachedList::Comments(comments[&id].post_id).invalidation());
        }
        write.commit().await?;
        Ok(outcomes)
    }
}
