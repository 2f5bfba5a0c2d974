use jishi_kernel::{CommentId, Id, MemberId, Result};
use jishi_platform::db::{FromRow, Row, Sql, Transaction};

use super::{Comment, not_found};
use crate::post;
use crate::post::store::Counted;
use crate::status::ContentStatus;

pub const SELECT: &str = "SELECT id, post_id, parent_id, author_id, reply_to_id, content, status, reply_count, version, \
    created_at, updated_at FROM posts_comment";

pub fn select(ids: &[CommentId]) -> Sql {
    Sql::new(SELECT).push(" WHERE id IN").push_ids(ids)
}

impl FromRow for Comment {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.id("id")?,
            post_id: row.id("post_id")?,
            parent_id: Some(row.get("parent_id")?).filter(|id| *id != 0).map(CommentId::new),
            author_id: row.id("author_id")?,
            reply_to_id: row.optional("reply_to_id")?.map(MemberId::new),
            text: row.get("content")?,
            status: ContentStatus::read(row, "status")?,
            reply_count: row.get("reply_count")?,
            version: row.get("version")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
        })
    }
}

/// A comment with the one that it stands under, as they are while their post is locked.
pub struct Located {
    pub comment: Comment,
    pub parent: Option<Comment>,
}

impl Located {
    pub async fn find(transaction: &mut Transaction, id: CommentId) -> Result<Option<Self>> {
        let Some(comment) = transaction.one::<Comment>(select(&[id])).await? else { return Ok(None) };
        let parent = match comment.parent_id {
            Some(parent_id) => transaction.one(select(&[parent_id])).await?,
            None => None,
        };
        Ok(Some(Self { comment, parent }))
    }

    /// Locks its post first.
    pub async fn lock(transaction: &mut Transaction, id: CommentId) -> Result<(Counted, Self)> {
        let unlocked: Comment = transaction.one(select(&[id])).await?.ok_or_else(not_found)?;
        let post = post::store::lock(transaction, unlocked.post_id).await?;
        Ok((post, Self::find(transaction, id).await?.ok_or_else(not_found)?))
    }

    pub fn is_shown(&self) -> bool {
        self.comment.weight(self.parent.as_ref()) > 0
    }
}

pub fn insert(comment: &Comment) -> Sql {
    let sql = Sql::new(
        "INSERT INTO posts_comment (id, post_id, parent_id, author_id, reply_to_id, content, status, reply_count, \
         version, created_at, updated_at) VALUES (?, ?, ?, ?, ?, ?, ?, 0, 1, ?, ?)",
    );
    let sql =
        sql.bind(comment.id.get()).bind(comment.post_id.get()).bind(comment.parent_id.map_or(0, Id::get));
    let sql =
        sql.bind(comment.author_id.get()).bind(comment.reply_to_id.map(Id::get)).bind(comment.text.as_str());
    sql.bind(comment.status as i64).bind(comment.created_at).bind(comment.updated_at)
}

pub fn update(comment: &Comment) -> Sql {
    let sql = Sql::new(
        "UPDATE posts_comment SET content = ?, status = ?, version = ?, updated_at = ? WHERE id = ?",
    );
    let sql = sql.bind(comment.text.as_str()).bind(comment.status as i64).bind(comment.version);
    sql.bind(comment.updated_at).bind(comment.id.get())
}
