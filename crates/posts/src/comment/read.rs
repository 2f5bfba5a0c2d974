//! Lists of comments.

use std::collections::{BTreeSet, HashMap};

use jishi_kernel::input::Problems;
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, CommentId, Error, Id, MemberId, Permission, PostId, Result};
use jishi_platform::db::Table;

use super::model::{Comment, ParentId};
use super::page::CommentPage;
use super::request::CommentQuery;
use super::store;
use super::view::CommentView;
use crate::list_versions::CachedList;
use crate::status::ContentStatus;
use crate::{Posts, errors};

impl Posts {
    pub async fn comments(&self, post_id: PostId, query: PageQuery) -> Result<Page<CommentView>> {
        self.list_visible_comments(post_id, ParentId(None), query.check(MAX_LIMIT)?).await
    }

    pub async fn replies(&self, id: CommentId, query: PageQuery) -> Result<Page<CommentView>> {
        let page = query.check(MAX_LIMIT)?;
        let comment: Option<Comment> = self.platform.db.one(store::select_by_id(id)).await?;
        let comment = comment
            .filter(|comment| comment.status == ContentStatus::Visible)
            .ok_or_else(errors::no_comment)?;
        self.list_visible_comments(comment.post_id, ParentId(Some(id)), page).await
    }

    async fn list_visible_comments(
        &self,
        post_id: PostId,
        parent_id: ParentId,
        page: PageRequest,
    ) -> Result<Page<CommentView>> {
        self.public_post(post_id).await?;
        let cache = &self.comment_page_cache;
        let list_version = self.list_versions.version_of([CachedList::Comments(post_id)]).await?;
        let cache_id = cache.id_of((post_id, list_version, parent_id, page.last, page.limit));
        let cached =
            cache.get(cache_id, || CommentPage::load(&self.platform.db, post_id, parent_id, &page)).await?;
        let items = self.comment_views(&cached.comments, &cached.first_replies).await?;
        Ok(Page { items, next_cursor: cached.next_cursor.clone() })
    }

    /// Lists comments and replies of every status, newest first.
    pub async fn list_any_comments(&self, caller: &Caller, query: CommentQuery) -> Result<Page<CommentView>> {
        caller.require(Permission::ReadContent)?;
        let mut problems = Problems::default();
        let post_id = problems.optional("post_id", query.post_id);
        let author_id = problems.optional("author_id", query.author_id);
        let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish()?;
        self.find_comments(post_id, author_id, page).await
    }

    pub(crate) async fn find_comments(
        &self,
        post_id: Option<PostId>,
        author_id: Option<MemberId>,
        page: PageRequest,
    ) -> Result<Page<CommentView>> {
        let select = Comment::select()
            .and_compare(Comment::ID, "<", CommentId::new(page.last.unwrap_or(i64::MAX)))
            .and_eq_if_some(Comment::POST_ID, post_id)
            .and_eq_if_some(Comment::AUTHOR_ID, author_id)
            .push(" ORDER BY id DESC LIMIT ?")
            .bind(page.rows_to_fetch());
        let comments: Vec<Comment> = self.platform.db.all(select).await?;
        let Page { items, next_cursor } = page.page(comments, |comment| comment.id.get());
        Ok(Page { items: self.comment_views(&items, &[]).await?, next_cursor })
    }

    pub(super) async fn comment_view(&self, comment: Comment) -> Result<CommentView> {
        self.comment_views(&[comment], &[])
            .await?
            .pop()
            .ok_or_else(|| Error::internal("a comment went missing"))
    }

    async fn comment_views(&self, comments: &[Comment], replies: &[Comment]) -> Result<Vec<CommentView>> {
        let named_ids =
            comments.iter().chain(replies).flat_map(|comment| [Some(comment.author_id), comment.reply_to_id]);
        let author_ids = Vec::from_iter(BTreeSet::from_iter(named_ids.flatten()));
        let authors: HashMap<_, _> = author_ids.iter().zip(self.authors.find(&author_ids).await?).collect();
        let to_view = |comment: &Comment, replies| CommentView {
            id: comment.id,
            post_id: comment.post_id,
            parent_id: comment.parent_id.0,
            author: authors[&comment.author_id].clone(),
            reply_to: comment.reply_to_id.map(|id| authors[&id].clone()),
            text: comment.text.clone(),
            status: comment.status,
            reply_count: comment.reply_count,
            replies,
            version: comment.version,
            created_at: comment.created_at,
        };
        let replies_to = |id| {
            replies
                .iter()
                .filter(|reply| reply.parent_id.0 == Some(id))
                .map(|reply| to_view(reply, Vec::new()))
                .collect()
        };
        Ok(comments.iter().map(|comment| to_view(comment, replies_to(comment.id))).collect())
    }
}
