//! Comments, with one level of replies.

mod read;
pub mod store;
mod write;

use jishi_kernel::{CommentId, Error, MemberId, PostId, Timestamp};

pub use self::read::{CommentQuery, CommentView, Thread};
pub use self::write::{CommentModeration, NewComment};
use crate::status::ContentStatus;

pub fn not_found() -> Error {
    Error::NotFound("no such comment".into())
}

#[derive(Clone, PartialEq)]
pub struct Comment {
    pub id: CommentId,
    pub post_id: PostId,
    pub parent_id: Option<CommentId>,
    pub author_id: MemberId,
    /// The member whose reply it answers.
    pub reply_to_id: Option<MemberId>,
    pub text: String,
    pub status: ContentStatus,
    pub reply_count: i64,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl Comment {
    fn subject(&self) -> String {
        format!("comments/{}", self.id)
    }

    /// What it adds to its post's count. A reply is shown only under a comment that is.
    fn weight(&self, parent: Option<&Self>) -> i64 {
        let is_shown =
            parent.into_iter().chain([self]).all(|comment| comment.status == ContentStatus::Visible);
        if is_shown { 1 + self.reply_count } else { 0 }
    }
}
