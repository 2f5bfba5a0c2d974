//! The comments that members read.

use jishi_kernel::input::Problems;
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, PageRequest};
use jishi_kernel::{Caller, CommentId, Id, MemberId, PostId, Result, boxed};
use jishi_platform::db::{Sql, Table};

use super::model::{Comment, ParentId};
use super::page::CommentPage;
use super::render::Audience;
use super::request::{CommentOrder, ThreadQuery};
use super::store;
use super::view::CommentView;
use crate::list_versions::CachedList;
use crate::status::ContentStatus;
use crate::{Posts, errors};

#[boxed]
impl Posts {
    pub async fn list_comments(
        &self,
        viewer: Option<MemberId>,
        post_id: PostId,
        query: ThreadQuery,
    ) -> Result<Page<CommentView>> {
        self.list_thread(viewer, post_id, ParentId(None), query).await
    }

    pub async fn list_replies(
        &self,
        viewer: Option<MemberId>,
        id: CommentId,
        query: ThreadQuery,
    ) -> Result<Page<CommentView>> {
        let comment: Option<Comment> = self.platform.db.one(store::select_by_id(id)).await?;
        let comment = comment
            .filter(|comment| comment.status == ContentStatus::Visible)
            .ok_or_else(errors::no_comment)?;
        self.list_thread(viewer, comment.post_id, ParentId(Some(id)), query).await
    }

    async fn list_thread(
        &self,
        viewer: Option<MemberId>,
        post_id: PostId,
        parent_id: ParentId,
        query: ThreadQuery,
    ) -> Result<Page<CommentView>> {
        let mut problems = Problems::default();
        let order = problems.optional("order", query.order).unwrap_or(CommentOrder::Oldest);
        let page = query.page.collect(MAX_LIMIT, &mut problems);
        problems.finish()?;
        self.public_post(post_id).await?;
        let cache = &self.comment_page_cache;
        let list_version = self.list_versions.version_of([CachedList::Comments(post_id)]).await?;
        let cache_id =
            cache.id_of((post_id, list_version, parent_id, order, page.last, &page.last_key, page.limit));
        let load = || CommentPage::load(&self.platform.db, post_id, parent_id, order, &page);
        let cached = cache.get(cache_id, load).await?;
        let items =
            self.comment_views(&cached.comments, &cached.first_replies, Audience::Reader(viewer)).await?;
        Ok(Page { items, next_cursor: cached.next_cursor.clone() })
    }

    /// Its author can also read a comment that is not shown, until it is deleted.
    pub async fn read_comment(&self, viewer: Option<MemberId>, id: CommentId) -> Result<CommentView> {
        let found: Option<Comment> = self.platform.db.one(store::select_by_id(id)).await?;
        let comment = found.ok_or_else(errors::no_comment)?;
        let is_own = viewer == Some(comment.author_id) && comment.status != ContentStatus::Deleted;
        if !is_own && self.shown_among(std::slice::from_ref(&comment)).await?.is_empty() {
            return Err(errors::no_comment());
        }
        self.comment_view(comment, Audience::Reader(viewer)).await
    }

    /// Lists the newest first, held and hidden ones too.
    pub async fn own_comments(
        &self,
        caller: &Caller,
        id: MemberId,
        query: PageQuery,
    ) -> Result<Page<CommentView>> {
        caller.require_self(id)?;
        let select = Comment::select().and_compare(Comment::STATUS, "<>", ContentStatus::Deleted);
        self.list_by_author(select, id, query.check(MAX_LIMIT)?).await
    }

    /// For the member's data export, so it has the deleted ones too.
    pub async fn comments_of(&self, member_id: MemberId, page: PageRequest) -> Result<Page<CommentView>> {
        self.list_by_author(Comment::select(), member_id, page).await
    }

    async fn list_by_author(
        &self,
        select: Sql,
        author_id: MemberId,
        page: PageRequest,
    ) -> Result<Page<CommentView>> {
        let select = select
            .and_eq(Comment::AUTHOR_ID, author_id)
            .and_compare(Comment::ID, "<", CommentId::new(page.last.unwrap_or(i64::MAX)))
            .push(" ORDER BY id DESC LIMIT ?")
            .bind(page.rows_to_fetch());
        let comments = page.page(self.platform.db.all(select).await?, |comment: &Comment| comment.id.get());
        self.titled_comment_views(comments, Audience::Reader(Some(author_id))).await
    }
}
