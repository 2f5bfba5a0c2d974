//! Comments as other parts of Jishi read them: notifications, and the content check.

use std::collections::HashSet;

use jishi_kernel::{CommentId, Id, MemberId, PostId, Result, Timestamp, boxed};
use jishi_platform::db::{Sql, Table};

use super::model::Comment;
use crate::Posts;
use crate::status::{ContentStatus, HoldReason};

pub struct CommentBrief {
    pub id: CommentId,
    pub post_id: PostId,
    pub parent_id: Option<CommentId>,
    pub author_id: MemberId,
    pub text: String,
    pub mentioned_ids: Vec<MemberId>,
    pub status: ContentStatus,
    pub status_reason: Option<String>,
    /// Set while it is pending.
    pub hold_reason: Option<HoldReason>,
    pub held_at: Option<Timestamp>,
    /// Whether it, its parent and its post are all public.
    pub is_shown: bool,
    pub like_count: i64,
}

impl CommentBrief {
    fn new(comment: Comment, is_shown: bool) -> Self {
        let is_pending = comment.status == ContentStatus::Pending;
        Self {
            id: comment.id,
            post_id: comment.post_id,
            parent_id: comment.parent_id.0,
            author_id: comment.author_id,
            text: comment.text,
            mentioned_ids: comment.mention_ids,
            status: comment.status,
            status_reason: comment.status_reason,
            hold_reason: comment.hold_reason.filter(|_| is_pending),
            held_at: comment.held_at.filter(|_| is_pending),
            is_shown,
            like_count: comment.like_count,
        }
    }
}

#[boxed]
impl Posts {
    /// Reads comments of any status from the database. Leaves out the ids that name nothing.
    pub async fn comment_briefs(&self, ids: &[CommentId]) -> Result<Vec<CommentBrief>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let comments: Vec<Comment> = self.platform.db.all(Comment::select().and_in(Comment::ID, ids)).await?;
        let shown_ids = self.shown_among(&comments).await?;
        let to_brief = |comment: Comment| {
            let is_shown = shown_ids.contains(&comment.id);
            CommentBrief::new(comment, is_shown)
        };
        Ok(comments.into_iter().map(to_brief).collect())
    }

    /// Walks the comments that wait for `reason`, oldest first.
    pub async fn held_comments(
        &self,
        reason: HoldReason,
        after: Option<CommentId>,
        limit: i64,
    ) -> Result<Vec<CommentBrief>> {
        let select = Comment::select()
            .and_eq(Comment::STATUS, ContentStatus::Pending)
            .and_eq(Comment::HOLD_REASON, reason)
            .and_compare(Comment::ID, ">", after.unwrap_or(CommentId::new(0)))
            .push(" ORDER BY id LIMIT ?")
            .bind(limit);
        let comments: Vec<Comment> = self.platform.db.all(select).await?;
        Ok(comments.into_iter().map(|comment| CommentBrief::new(comment, false)).collect())
    }

    /// The ids of those that anyone may read.
    pub(super) async fn shown_among(&self, comments: &[Comment]) -> Result<HashSet<CommentId>> {
        let visible =
            Vec::from_iter(comments.iter().filter(|comment| comment.status == ContentStatus::Visible));
        let parent_ids = Vec::from_iter(visible.iter().filter_map(|comment| comment.parent_id.0));
        let mut parents: Vec<(CommentId, ContentStatus)> = Vec::new();
        if !parent_ids.is_empty() {
            let select = Sql::new("SELECT id, status FROM posts_comment").and_in(Comment::ID, &parent_ids);
            parents = self.platform.db.all(select).await?;
        }
        let post_ids = Vec::from_iter(visible.iter().map(|comment| comment.post_id));
        let posts = self.post_cache.get_many(&post_ids).await?;
        let sections = self.sections().await?;
        let mut shown_ids = HashSet::new();
        for (comment, post) in visible.iter().zip(posts) {
            let has_visible_parent =
                comment.parent_id.0.is_none_or(|id| parents.contains(&(id, ContentStatus::Visible)));
            if has_visible_parent && post.is_some_and(|post| post.is_public(&sections)) {
                shown_ids.insert(comment.id);
            }
        }
        Ok(shown_ids)
    }
}
