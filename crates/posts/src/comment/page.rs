//! A cached page of comments.

use jishi_kernel::page::{Cursor, Page, PageRequest};
use jishi_kernel::{CommentId, Id, PostId, Result};
use jishi_platform::cache::Memoized;
use jishi_platform::db::{Columns, Database, Sql, Table, Value};

use super::model::{Comment, ParentId};
use super::request::CommentOrder;
use crate::status::ContentStatus;

const FIRST_REPLIES: i64 = 3;

/// One page of a post's comments or of a comment's replies.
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
        order: CommentOrder,
        page: &PageRequest,
    ) -> Result<Self> {
        let by_id = |comments| page.page(comments, |comment: &Comment| comment.id.get());
        let count = page.rows_to_fetch();
        let Page { items: comments, next_cursor } = match order {
            CommentOrder::Oldest => {
                by_id(find_visible(db, post_id, &[parent_id], page.last.unwrap_or(0), count).await?)
            }
            CommentOrder::Newest => {
                let select =
                    select_visible("posts_comment /*! FORCE INDEX (idx_thread) */", post_id, parent_id)
                        .and_compare(Comment::ID, "<", CommentId::new(page.last.unwrap_or(i64::MAX)));
                by_id(db.all(select.push(" ORDER BY id DESC LIMIT ?").bind(count)).await?)
            }
            CommentOrder::Likes => {
                let comments = find_most_liked(db, post_id, parent_id, page).await?;
                page.page(comments, |comment| (comment.like_count, comment.id.get()))
            }
        };
        let answered = comments.iter().filter(|comment| comment.reply_count > 0);
        let answered_ids = Vec::from_iter(answered.map(|comment| ParentId(Some(comment.id))));
        let mut first_replies = Vec::new();
        if !answered_ids.is_empty() {
            first_replies = find_visible(db, post_id, &answered_ids, 0, FIRST_REPLIES).await?;
        }
        Ok(Self { comments, first_replies, next_cursor })
    }
}

fn select_visible(source: &'static str, post_id: PostId, parent_id: ParentId) -> Sql {
    Comment::select_from(source)
        .and_eq(Comment::POST_ID, post_id)
        .and_eq(Comment::PARENT_ID, parent_id)
        .and_eq(Comment::STATUS, ContentStatus::Visible)
}

/// Reads the rest of the cursor's own count of likes, and then the lower counts. Each is one range of the index.
async fn find_most_liked(
    db: &Database,
    post_id: PostId,
    parent_id: ParentId,
    page: &PageRequest,
) -> Result<Vec<Comment>> {
    let select = || select_visible("posts_comment /*! FORCE INDEX (idx_liked) */", post_id, parent_id);
    let first =
        |select: Sql, count: i64| select.push(" ORDER BY like_count DESC, id DESC LIMIT ?").bind(count);
    let mut comments: Vec<Comment> = Vec::new();
    let mut fewer_than = i64::MAX;
    if let Some((like_count, id)) = page.last_ranked()? {
        let tied = select().and_eq(Comment::LIKE_COUNT, like_count).and_compare(
            Comment::ID,
            "<",
            CommentId::new(id),
        );
        comments = db.all(first(tied, page.rows_to_fetch())).await?;
        fewer_than = like_count;
    }
    let missing = page.rows_to_fetch() - comments.len() as i64;
    if missing > 0 {
        let less_liked = select().and_compare(Comment::LIKE_COUNT, "<", fewer_than);
        comments.extend(db.all::<Comment>(first(less_liked, missing)).await?);
    }
    Ok(comments)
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
    comments.sort_unstable_by_key(|comment| comment.id);
    Ok(comments)
}
