//! The little that other domains need to know of a post.

use jishi_kernel::{MemberId, PostId, Result, Timestamp, boxed};
use jishi_platform::db::Table;

use super::model::Post;
use super::store::PostRow;
use crate::Posts;
use crate::status::{ContentStatus, HoldReason};

#[derive(Clone)]
pub struct PostBrief {
    pub id: PostId,
    pub author_id: MemberId,
    /// The summary, if it has no title.
    pub title: String,
    pub status: ContentStatus,
    pub status_reason: Option<String>,
    pub hold_reason: Option<HoldReason>,
    pub held_at: Option<Timestamp>,
    /// It is visible, and so is its section.
    pub is_public: bool,
    pub like_count: i64,
    pub mentioned_ids: Vec<MemberId>,
    pub version: i64,
}

#[boxed]
impl Posts {
    /// Reads posts of any status from the database, in ascending order. Those that do not exist are left out.
    pub async fn post_briefs(&self, ids: &[PostId]) -> Result<Vec<PostBrief>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let sections = self.sections().await?;
        let mut rows: Vec<PostRow> = self.platform.db.all(PostRow::select().and_in(Post::ID, ids)).await?;
        rows.sort_unstable_by_key(|row| row.post.id);
        let to_brief = |PostRow { post, counters }| PostBrief {
            id: post.id,
            author_id: post.author_id,
            title: if post.title.is_empty() { post.effective_summary() } else { &post.title }.clone(),
            is_public: post.is_public(&sections),
            status: post.status,
            status_reason: post.status_reason,
            hold_reason: post.hold_reason,
            held_at: post.held_at,
            like_count: counters.like_count,
            mentioned_ids: post.mention_ids,
            version: post.version,
        };
        Ok(rows.into_iter().map(to_brief).collect())
    }
}
