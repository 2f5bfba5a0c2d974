//! A comment, which is also its table's row.

use jishi_kernel::{CommentId, Id, MemberId, PostId, Timestamp};
use jishi_platform::db::Table;
use jishi_platform::integer_column;

use crate::status::ContentStatus;

#[derive(Clone, PartialEq, Table)]
#[table("posts_comment")]
pub struct Comment {
    pub id: CommentId,
    pub post_id: PostId,
    pub parent_id: ParentId,
    pub author_id: MemberId,
    /// For an answer to a reply, the author of that reply.
    pub reply_to_id: Option<MemberId>,
    #[column(name = "content")]
    pub text: String,
    pub status: ContentStatus,
    pub reply_count: i64,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// The top-level comment that a reply is under. `None` is stored as 0, so that one query lists both levels.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct ParentId(pub Option<CommentId>);

integer_column!(ParentId, |parent_id| parent_id.0.map_or(0, Id::get), |stored| Some(ParentId::from_stored(
    stored
)));

impl ParentId {
    fn from_stored(stored: i64) -> Self {
        Self((stored != 0).then(|| CommentId::new(stored)))
    }
}

impl Comment {
    /// What it adds to its post's `comment_count`: itself and its replies. A reply counts only under a visible parent.
    pub fn shown_count(&self, parent: Option<&Self>) -> i64 {
        let is_shown =
            parent.into_iter().chain([self]).all(|comment| comment.status == ContentStatus::Visible);
        if is_shown { 1 + self.reply_count } else { 0 }
    }

    pub fn erase(&mut self) {
        self.status = ContentStatus::Deleted;
        self.text.clear();
    }
}
