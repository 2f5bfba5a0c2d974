//! The comments that staff read, of every status.

use jishi_kernel::input::Problems;
use jishi_kernel::page::{Page, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, CommentId, Id, Permission, Result, boxed};
use jishi_platform::db::Table;

use super::model::Comment;
use super::render::Audience;
use super::request::CommentQuery;
use super::store;
use super::view::CommentView;
use crate::status::ContentStatus;
use crate::{Posts, errors};

#[boxed]
impl Posts {
    pub async fn read_any_comment(&self, caller: &Caller, id: CommentId) -> Result<CommentView> {
        caller.require(Permission::ReadContent)?;
        let comment = self.platform.db.one(store::select_by_id(id)).await?.ok_or_else(errors::no_comment)?;
        self.comment_view(comment, Audience::Staff).await
    }

    /// Lists comments and replies, newest first. Pending ones are a queue, so there the oldest comes first.
    pub async fn list_any_comments(&self, caller: &Caller, query: CommentQuery) -> Result<Page<CommentView>> {
        caller.require(Permission::ReadContent)?;
        let mut problems = Problems::default();
        let status = problems.optional("status", query.status);
        let post_id = problems.optional("post_id", query.post_id);
        let author_id = problems.optional("author_id", query.author_id);
        let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish()?;

        let mut select = Comment::select()
            .and_eq_if_some(Comment::POST_ID, post_id)
            .and_eq_if_some(Comment::AUTHOR_ID, author_id);
        if let Some(status) = status {
            // `+ 0` keeps SQLite on the index of the post or the author, which has far fewer rows.
            let is_narrow = post_id.is_some() || author_id.is_some();
            select = select.and(if is_narrow { "status + 0 = ?" } else { "status = ?" }).bind(status);
        }
        let (operator, start, order) = match status {
            Some(ContentStatus::Pending) => (">", 0, " ORDER BY id LIMIT ?"),
            _ => ("<", i64::MAX, " ORDER BY id DESC LIMIT ?"),
        };
        let select = select
            .and_compare(Comment::ID, operator, CommentId::new(page.last.unwrap_or(start)))
            .push(order)
            .bind(page.rows_to_fetch());
        let comments = page.page(self.platform.db.all(select).await?, |comment: &Comment| comment.id.get());
        self.titled_comment_views(comments, Audience::Staff).await
    }
}
