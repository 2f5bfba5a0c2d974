//! Lists of comments.

use std::collections::{BTreeSet, HashMap};

use jishi_kernel::input::{Field, Problems};
use jishi_kernel::page::{Cursor, MAX_LIMIT, Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, CommentId, Error, Id, MemberId, Permission, PostId, Result, Timestamp};
use jishi_platform::cache::Memoized;
use jishi_platform::db::{Database, Sql, Value};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Comment, not_found, store};
use crate::status::ContentStatus;
use crate::{Author, Posts};

const REPLIES_SHOWN: i64 = 3;

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[schema(as = Comment)]
pub struct CommentView {
    pub id: CommentId,
    pub post_id: PostId,
    /// For a reply, the comment that it stands under.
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

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct CommentQuery {
    #[param(value_type = Option<String>)]
    post_id: Field<PostId>,
    #[param(value_type = Option<String>)]
    author_id: Field<MemberId>,
    #[serde(flatten)]
    #[param(ignore, value_type = Object)]
    page: PageQuery,
}

/// One page of what stands under a post or a comment, oldest first.
pub struct Thread {
    comments: Vec<Comment>,
    first_replies: Vec<Comment>,
    next_cursor: Option<Cursor>,
}

impl Memoized for Thread {
    const NAME: &'static str = "posts:thread";

    fn bytes(&self) -> usize {
        self.comments
            .iter()
            .chain(&self.first_replies)
            .map(|comment| size_of::<Comment>() + comment.text.len())
            .sum()
    }
}

impl Thread {
    async fn load(
        db: &Database,
        post_id: PostId,
        parent_id: Option<CommentId>,
        page: &PageRequest,
    ) -> Result<Self> {
        let under = async |parents: Vec<i64>, after: i64, count: i64| -> Result<Vec<Comment>> {
            let rows = parents
                .iter()
                .map(|id| [post_id.get(), *id, ContentStatus::Visible as i64, after, count].map(Value::from));
            let sql = Sql::new(store::SELECT).push(" JOIN (").push_union(
                "SELECT first_id FROM (SELECT id AS first_id FROM posts_comment /*! FORCE INDEX (idx_thread) */ \
                 WHERE post_id = ? AND parent_id = ? AND status = ? AND id > ? ORDER BY id LIMIT ?) AS branch",
                rows,
            );
            let mut comments: Vec<Comment> = db.all(sql.push(") AS firsts ON first_id = id")).await?;
            comments.sort_by_key(|comment| comment.id);
            Ok(comments)
        };
        let comments =
            under(vec![parent_id.map_or(0, Id::get)], page.last.unwrap_or(0), page.rows_to_fetch()).await?;
        let Page { items: comments, next_cursor } = page.page(comments, |comment| comment.id.get());
        let answered: Vec<_> = comments
            .iter()
            .filter(|comment| comment.reply_count > 0)
            .map(|comment| comment.id.get())
            .collect();
        let first_replies =
            if answered.is_empty() { Vec::new() } else { under(answered, 0, REPLIES_SHOWN).await? };
        Ok(Self { comments, first_replies, next_cursor })
    }
}

impl Posts {
    pub async fn comments(&self, post_id: PostId, query: PageQuery) -> Result<Page<CommentView>> {
        self.thread(post_id, None, query.check(MAX_LIMIT)?).await
    }

    pub async fn replies(&self, id: CommentId, query: PageQuery) -> Result<Page<CommentView>> {
        let (page, comment) =
            (query.check(MAX_LIMIT)?, self.platform.db.one::<Comment>(store::select(&[id])).await?);
        let comment =
            comment.filter(|comment| comment.status == ContentStatus::Visible).ok_or_else(not_found)?;
        self.thread(comment.post_id, Some(id), page).await
    }

    async fn thread(
        &self,
        post_id: PostId,
        parent_id: Option<CommentId>,
        page: PageRequest,
    ) -> Result<Page<CommentView>> {
        self.shown(post_id).await?;
        let key = (post_id, self.lists.version_of([post_id.get()]).await?, parent_id, page.last, page.limit);
        let thread = self
            .threads
            .get(self.threads.id_of(key), || Thread::load(&self.platform.db, post_id, parent_id, &page))
            .await?;
        Ok(Page {
            items: self.show_comments(&thread.comments, &thread.first_replies).await?,
            next_cursor: thread.next_cursor.clone(),
        })
    }

    /// Newest first, whatever their status, and with the replies among them.
    pub async fn list_any_comments(&self, caller: &Caller, query: CommentQuery) -> Result<Page<CommentView>> {
        caller.require(Permission::ReadContent)?;
        let mut problems = Problems::default();
        let (post_id, author_id) = (
            problems.optional_with("post_id", query.post_id, Ok),
            problems.optional_with("author_id", query.author_id, Ok),
        );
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
        let mut sql = Sql::new(store::SELECT).push(" WHERE id < ?").bind(page.last.unwrap_or(i64::MAX));
        if let Some(post_id) = post_id {
            sql = sql.push(" AND post_id = ?").bind(post_id.get());
        }
        if let Some(author_id) = author_id {
            sql = sql.push(" AND author_id = ?").bind(author_id.get());
        }
        let comments =
            self.platform.db.all(sql.push(" ORDER BY id DESC LIMIT ?").bind(page.rows_to_fetch())).await?;
        let Page { items, next_cursor } = page.page(comments, |comment: &Comment| comment.id.get());
        Ok(Page { items: self.show_comments(&items, &[]).await?, next_cursor })
    }

    pub(super) async fn show_comment(&self, comment: Comment) -> Result<CommentView> {
        self.show_comments(&[comment], &[])
            .await?
            .pop()
            .ok_or_else(|| Error::internal("a comment went missing"))
    }

    async fn show_comments(&self, comments: &[Comment], replies: &[Comment]) -> Result<Vec<CommentView>> {
        let named =
            comments.iter().chain(replies).flat_map(|comment| [Some(comment.author_id), comment.reply_to_id]);
        let ids = Vec::from_iter(BTreeSet::from_iter(named.flatten()));
        let authors: HashMap<_, _> = ids.iter().zip(self.authors.find(&ids).await?).collect();
        let view = |comment: &Comment, replies| CommentView {
            id: comment.id,
            post_id: comment.post_id,
            parent_id: comment.parent_id,
            author: authors[&comment.author_id].clone(),
            reply_to: comment.reply_to_id.map(|id| authors[&id].clone()),
            text: comment.text.clone(),
            status: comment.status,
            reply_count: comment.reply_count,
            replies,
            version: comment.version,
            created_at: comment.created_at,
        };
        let under = |id| {
            replies
                .iter()
                .filter(|reply| reply.parent_id == Some(id))
                .map(|reply| view(reply, Vec::new()))
                .collect()
        };
        Ok(comments.iter().map(|comment| view(comment, under(comment.id))).collect())
    }
}
