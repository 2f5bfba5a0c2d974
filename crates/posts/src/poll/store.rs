use std::collections::HashMap;

use jishi_kernel::{Error, Id, PostId, Result};
use jishi_platform::db::{FromRow, Row, Sql, Transaction};
use serde_json::json;

use super::Poll;
use crate::post::Post;
use crate::status::ContentStatus;

struct Stored(PostId, Poll);

impl FromRow for Stored {
    fn from_row(row: &Row) -> Result<Self> {
        let (question, options, closes_at) =
            (row.optional("question")?, row.json("options_json")?, row.optional("closes_at")?);
        Ok(Self(row.id("post_id")?, Poll { question, options, closes_at }))
    }
}

pub async fn find(transaction: &mut Transaction, ids: &[PostId]) -> Result<HashMap<PostId, Poll>> {
    let sql = Sql::new("SELECT post_id, question, options_json, closes_at FROM posts_poll WHERE post_id IN")
        .push_ids(ids);
    Ok(transaction.all(sql).await?.into_iter().map(|Stored(id, poll)| (id, poll)).collect())
}

/// The post must be locked.
pub async fn save(
    transaction: &mut Transaction,
    post: &Post,
    old: Option<&Poll>,
    new: Option<&Poll>,
) -> Result<()> {
    let (id, now) = (post.id.get(), post.updated_at);
    match (old, new) {
        _ if old == new => return Ok(()),
        (Some(old), Some(new)) if (&old.question, &old.options) == (&new.question, &new.options) => {
            let sql = Sql::new("UPDATE posts_poll SET closes_at = ?, updated_at = ? WHERE post_id = ?");
            return transaction.execute(sql.bind(new.closes_at).bind(now).bind(id)).await.map(drop);
        }
        (Some(_), _) => remove(transaction, post).await?,
        (None, _) => {}
    }
    let Some(Poll { question, options, closes_at }) = new else { return Ok(()) };
    let row = [
        id.into(),
        question.clone().into(),
        json!(options).to_string().into(),
        (*closes_at).into(),
        now.into(),
        now.into(),
    ];
    transaction
        .insert("posts_poll (post_id, question, options_json, closes_at, created_at, updated_at)", vec![row])
        .await?;
    let rows =
        (0..options.len() as i64).map(|index| [id.into(), index.into(), 0.into(), now.into(), now.into()]);
    transaction
        .insert("posts_tally (post_id, option_index, vote_count, created_at, updated_at)", rows.collect())
        .await
}

async fn remove(transaction: &mut Transaction, post: &Post) -> Result<()> {
    let any_vote = Sql::new("SELECT member_id FROM posts_vote WHERE post_id = ? LIMIT 1").bind(post.id.get());
    if post.status != ContentStatus::Deleted && transaction.one::<i64>(any_vote).await?.is_some() {
        return Err(Error::conflict("poll_has_votes", "after the first vote, only closes_at can change"));
    }
    for table in ["posts_poll", "posts_tally", "posts_vote"] {
        transaction
            .execute(Sql::new("DELETE FROM ").push(table).push(" WHERE post_id = ?").bind(post.id.get()))
            .await?;
    }
    Ok(())
}
