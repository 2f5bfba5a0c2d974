//! What a member likes, and who likes a thing.

use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery};
use jishi_kernel::{Caller, CommentId, Id, MemberId, PostId, Result, Timestamp, boxed};
use jishi_platform::db::{Sql, Table};

use super::comment_store::CommentLikeRow;
use super::store::LikeRow;
use crate::Posts;
use crate::post::view::PostItem;
use crate::status::ContentStatus;

const NEWEST_FIRST: &str = " ORDER BY created_at DESC, member_id DESC LIMIT ?";

#[boxed]
impl Posts {
    pub async fn own_likes(&self, caller: &Caller, id: MemberId, query: PageQuery) -> Result<Page<PostItem>> {
        caller.require_self(id)?;
        self.list_marked_posts(LikeRow::TABLE, id, query).await
    }

    /// Lists the public posts that the member has a row for in `table`. The one that was marked last comes first.
    pub(crate) async fn list_marked_posts(
        &self,
        table: &'static str,
        member_id: MemberId,
        query: PageQuery,
    ) -> Result<Page<PostItem>> {
        let page = query.check(MAX_LIMIT)?;
        let mut select = Sql::new("SELECT m.created_at, m.post_id FROM ")
            .push(table)
            .push(" AS m WHERE m.member_id = ? AND (SELECT status FROM posts_post WHERE id = m.post_id) = ?")
            .bind(member_id)
            .bind(ContentStatus::Visible);
        if let Some((marked_at_ms, post_id)) = page.last_ranked()? {
            let marked_at = Timestamp::from_millis(marked_at_ms);
            select = select.and("m.created_at <= ? AND (m.created_at < ? OR m.post_id < ?)");
            select = select.bind(marked_at).bind(marked_at).bind(post_id);
        }
        let select = select.push(" ORDER BY m.created_at DESC, m.post_id DESC LIMIT ?");
        let marks: Vec<(Timestamp, PostId)> = self.platform.db.all(select.bind(page.rows_to_fetch())).await?;
        let Page { items: marks, next_cursor } = page.page(marks, |(at, id)| (at.as_millis(), id.get()));

        let sections = self.sections().await?;
        let cached = self.post_cache.get_many(&Vec::from_iter(marks.iter().map(|(_, id)| *id))).await?;
        let posts = cached.iter().flatten().map(|post| &***post).filter(|post| post.is_public(&sections));
        let items = self.post_items(&Vec::from_iter(posts), &sections, Some(member_id)).await?;
        Ok(Page { items, next_cursor })
    }

    /// Who liked the post and when, newest first.
    pub async fn newest_post_likes(&self, id: PostId, limit: i64) -> Result<Vec<(MemberId, Timestamp)>> {
        let select = Sql::new("SELECT member_id, created_at FROM posts_like").and_eq(LikeRow::POST_ID, id);
        self.platform.db.all(select.push(NEWEST_FIRST).bind(limit)).await
    }

    pub async fn newest_comment_likes(
        &self,
        id: CommentId,
        limit: i64,
    ) -> Result<Vec<(MemberId, Timestamp)>> {
        let select = Sql::new("SELECT member_id, created_at FROM posts_comment_like")
            .and_eq(CommentLikeRow::COMMENT_ID, id);
        self.platform.db.all(select.push(NEWEST_FIRST).bind(limit)).await
    }

    /// Reads from the database, like the two functions above.
    pub async fn liked_posts_among(&self, member_id: MemberId, ids: &[PostId]) -> Result<Vec<PostId>> {
        let select = Sql::new("SELECT post_id FROM posts_like").and_eq(LikeRow::MEMBER_ID, member_id);
        self.platform.db.all(select.and_in(LikeRow::POST_ID, ids)).await
    }

    pub async fn liked_comments_among(
        &self,
        member_id: MemberId,
        ids: &[CommentId],
    ) -> Result<Vec<CommentId>> {
        let select = Sql::new("SELECT comment_id FROM posts_comment_like")
            .and_eq(CommentLikeRow::MEMBER_ID, member_id);
        self.platform.db.all(select.and_in(CommentLikeRow::COMMENT_ID, ids)).await
    }
}
