//! A comment as callers see it.

use jishi_kernel::{CommentId, PostId, Timestamp};
use serde::Serialize;
use utoipa::ToSchema;

use crate::authors::Author;
use crate::status::ContentStatus;

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[schema(as = Comment)]
pub struct CommentView {
    pub id: CommentId,
    pub post_id: PostId,
    /// For a reply, the comment that it is under.
    pub parent_id: Option<CommentId>,
    pub author: Author,
    /// For an answer to a reply, who wrote that.
    pub reply_to: Option<Author>,
    pub text: String,
    pub status: ContentStatus,
    pub reply_count: i64,
    /// In a post's list of comments: the first three.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(no_recursion)]
    pub replies: Vec<CommentView>,
    pub version: i64,
    pub created_at: Timestamp,
}
