//! A cached page of comments.

use jishi_kernel::page::{Cursor, Page, PageRequest};
use jishi_kernel::{Id, PostId, Result};
use jishi_platform::cache::Memoized;
use jishi_platform::db::{Database, Table, Value};

use super::model::{Comment, ParentId};
use crate::status::ContentStatus;

const FIRST_REPLIES: i64 = 3;

/// One page of a post's comments or of a comment's replies, oldest first.
pub struct CommentPage {
    pub comments: Vec<Comment>,
    pub first_replies: Vec<Comment>,
    pub next_cursor: Option<Cursor>,
}

impl Memoized for CommentPage {
    const NAME: &'static str = "posts:thread";

    fn bytes(&self) -> usize {
        self.comments
            .iter()
            .chain(&self.first_replies)
            .map(|comment| size_of::<Comment>() + comment.text.len())
            .sum()
    }
}

impl CommentPage {
    pub async fn load(
        db: &Database,
        post_id: PostId,
        parent_id: ParentId,
        page: &PageRequest,
    ) -> Result<Self> {
        let comments =
            find_visible(db, post_id, &[parent_id], page.last.unwrap_or(0), page.rows_to_fetch()).await?;
        let Page { items: comments, next_cursor } = page.page(comments, |comment| comment.id.get());
        let answered = comments.iter().filter(|comment| comment.reply_count > 0);
        let answered_ids = Vec::from_iter(answered.map(|comment| ParentId(Some(comment.id))));
        let mut first_replies = Vec::new();
        if !answered_ids.is_empty() {
            first_replies = find_visible(db, post_id, &answered_ids, 0, FIRST_REPLIES).await?;
        }
        Ok(Self { comments, first_replies, next_cursor })
    }
}

/// Finds up to `count` visible comments under each parent, oldest first.
async fn find_visible(
    db: &Database,
    post_id: PostId,
    parent_ids: &[ParentId],
    after_id: i64,
    count: i64,
) -> Result<Vec<Comment>> {
    let branches = parent_ids.iter().map(|parent_id| {
        [
            Value::from(post_id),
            (*parent_id).into(),
            ContentStatus::Visible.into(),
            after_id.into(),
            count.into(),
        ]
    });
    let select = Comment::select().push(" JOIN (").push_union(
        "SELECT first_id FROM (SELECT id AS first_id FROM posts_comment /*! FORCE INDEX (idx_thread) */ \
         WHERE post_id = ? AND parent_id = ? AND status = ? AND id > ? ORDER BY id LIMIT ?) AS branch",
        branches,
    );
    let mut comments: Vec<Comment> = db.all(select.push(") AS firsts ON first_id = id")).await?;
    comments.sort_by_key(|comment| comment.id);
    Ok(comments)
}
