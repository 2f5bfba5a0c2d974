//! The tables of polls, of their vote counts and of votes.

use std::collections::HashMap;

use jishi_kernel::{MemberId, PostId, Result, Timestamp};
use jishi_platform::db::{Sql, Table, Transaction};

use super::model::Poll;
use crate::errors;
use crate::post::model::Post;
use crate::status::ContentStatus;

#[derive(Table)]
#[table("posts_poll")]
struct PollRow {
    #[column(key)]
    post_id: PostId,
    #[column(flatten)]
    poll: Poll,
    created_at: Timestamp,
    updated_at: Timestamp,
}

#[derive(Table)]
#[table("posts_tally")]
pub struct VoteCountRow {
    #[column(key)]
    post_id: PostId,
    #[column(key)]
    option_index: i64,
    vote_count: i64,
    created_at: Timestamp,
    updated_at: Timestamp,
}

#[derive(Table)]
#[table("posts_vote")]
pub struct VoteRow {
    #[column(key)]
    pub member_id: MemberId,
    #[column(key)]
    pub post_id: PostId,
    pub option_index: i64,
    pub created_at: Timestamp,
}

pub async fn find(transaction: &mut Transaction, ids: &[PostId]) -> Result<HashMap<PostId, Poll>> {
    let rows: Vec<PollRow> = transaction.all(PollRow::select().and_in(PollRow::POST_ID, ids)).await?;
    Ok(rows.into_iter().map(|row| (row.post_id, row.poll)).collect())
}

/// The post must be locked.
pub async fn save(
    transaction: &mut Transaction,
    post: &Post,
    old: Option<&Poll>,
    new: Option<&Poll>,
) -> Result<()> {
    match (old, new) {
        _ if old == new => return Ok(()),
        (Some(old), Some(new)) if old.question == new.question && old.options == new.options => {
            let update = PollRow::update()
                .set(Poll::CLOSES_AT, new.closes_at)
                .set(PollRow::UPDATED_AT, post.updated_at)
                .and_eq(PollRow::POST_ID, post.id);
            return transaction.execute(update).await.map(drop);
        }
        (Some(_), _) => delete(transaction, post).await?,
        (None, _) => {}
    }
    match new {
        Some(poll) => insert(transaction, post.id, poll, post.updated_at).await,
        None => Ok(()),
    }
}

async fn insert(transaction: &mut Transaction, post_id: PostId, poll: &Poll, now: Timestamp) -> Result<()> {
    transaction
        .insert_row(&PollRow { post_id, poll: poll.clone(), created_at: now, updated_at: now })
        .await?;
    let no_votes = |option_index| VoteCountRow {
        post_id,
        option_index,
        vote_count: 0,
        created_at: now,
        updated_at: now,
    };
    let rows = Vec::from_iter((0..poll.options.len() as i64).map(no_votes));
    transaction.insert_rows::<VoteCountRow>(&rows).await
}

async fn delete(transaction: &mut Transaction, post: &Post) -> Result<()> {
    let any_vote = Sql::new("SELECT member_id FROM posts_vote WHERE post_id = ? LIMIT 1").bind(post.id);
    if post.status != ContentStatus::Deleted && transaction.one::<MemberId>(any_vote).await?.is_some() {
        return Err(errors::poll_has_votes());
    }
    transaction.execute(PollRow::delete().and_eq(PollRow::POST_ID, post.id)).await?;
    transaction.execute(VoteCountRow::delete().and_eq(VoteCountRow::POST_ID, post.id)).await?;
    transaction.execute(VoteRow::delete().and_eq(VoteRow::POST_ID, post.id)).await?;
    Ok(())
}
