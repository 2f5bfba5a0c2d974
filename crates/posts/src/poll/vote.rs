//! Voting, and the results.

use jishi_events::{Event, PostVoteErased, PostVoted, VoteData};
use jishi_kernel::input::{Int, Problems, Request, Required, Unknown, within};
use jishi_kernel::{Caller, Error, Id, MemberId, PostId, Result, Timestamp, boxed};
use jishi_platform::Write;
use jishi_platform::cache::Invalidation;
use jishi_platform::db::{Sql, Table, retrying};

use super::model::{MAX_OPTIONS, Poll, VoteCounts};
use super::store::{self, VoteCountRow, VoteRow};
use super::view::{PollOption, PollView};
use crate::post::counters::Increments;
use crate::post::store::PostRow;
use crate::status::ContentStatus;
use crate::{Posts, errors};

const MAX_OPTION_INDEX: i64 = MAX_OPTIONS as i64 - 1;

#[derive(Debug, Request)]
pub struct NewVote {
    /// Its place among the options, from 0.
    option: Required<Int<0, MAX_OPTION_INDEX>>,
    unknown: Unknown,
}

fn where_vote_is(sql: Sql, member_id: MemberId, post_id: PostId) -> Sql {
    sql.and_eq(VoteRow::MEMBER_ID, member_id).and_eq(VoteRow::POST_ID, post_id)
}

fn select_voted_option(member_id: MemberId, post_id: PostId) -> Sql {
    where_vote_is(Sql::new("SELECT option_index FROM posts_vote"), member_id, post_id)
}

async fn add_to_vote_count(
    write: &mut Write,
    locked: &PostRow,
    option: i64,
    increment: i64,
    time: Timestamp,
) -> Result<()> {
    let add = Sql::new("UPDATE posts_tally SET vote_count = vote_count + ?")
        .bind(increment)
        .set(VoteCountRow::UPDATED_AT, time)
        .and_eq(VoteCountRow::POST_ID, locked.post.id)
        .and_eq(VoteCountRow::OPTION_INDEX, option);
    write.execute(add).await?;
    // A vote only moves `active_at`, which no reader sees, so the cached counters stay valid.
    locked.add_to_counters(write, Increments::NONE, time).await?;
    write.invalidate(Invalidation::of_memo::<VoteCounts>(locked.post.id.get()));
    Ok(())
}

#[boxed]
impl Posts {
    pub(crate) async fn poll_view(
        &self,
        id: PostId,
        poll: Poll,
        viewer: Option<MemberId>,
    ) -> Result<PollView> {
        let db = &self.platform.db;
        let load = || async {
            let select =
                Sql::new("SELECT vote_count FROM posts_tally WHERE post_id = ? ORDER BY option_index");
            db.all(select.bind(id)).await.map(VoteCounts)
        };
        let VoteCounts(votes) = &*self.vote_count_cache.get(id.get(), load).await?;
        let voted_option = match viewer {
            Some(member_id) => db.one(select_voted_option(member_id, id)).await?,
            None => None,
        };
        let closed = poll.is_closed_at(self.platform.clock.now());
        let counted = poll.options.into_iter().zip(votes.iter().copied().chain(std::iter::repeat(0)));
        Ok(PollView {
            question: poll.question,
            options: counted.map(|(text, vote_count)| PollOption { text, vote_count }).collect(),
            vote_count: votes.iter().sum(),
            closes_at: poll.closes_at,
            closed,
            voted_option,
        })
    }

    /// A vote is final. Repeating it changes nothing.
    pub async fn vote(&self, caller: &Caller, post_id: PostId, vote: NewVote) -> Result<PollView> {
        let member_id = self.throttle_reaction(caller)?;
        let mut problems = Problems::new(&vote.unknown);
        let option = problems.required("option", vote.option);
        let option = problems.finish_with(|| option)?;
        self.public_post(post_id).await?;
        let poll = retrying(|| self.store_vote(member_id, post_id, option)).await?;
        self.poll_view(post_id, poll, Some(member_id)).await
    }

    async fn store_vote(&self, member_id: MemberId, post_id: PostId, option: i64) -> Result<Poll> {
        let mut write = self.platform.write().await?;
        let locked = PostRow::lock(&mut write, post_id).await?;
        if locked.post.status != ContentStatus::Visible {
            return Err(errors::no_post());
        }
        let poll = store::find(&mut write, &[post_id]).await?.remove(&post_id).ok_or_else(errors::no_poll)?;
        within(0..=poll.options.len() as i64 - 1)(option)
            .map_err(|invalid| Error::invalid("option", invalid))?;
        let now = self.platform.clock.now();
        match write.one::<i64>(select_voted_option(member_id, post_id)).await? {
            Some(earlier) if earlier == option => return Ok(poll),
            Some(_) => return Err(errors::already_voted()),
            None if poll.is_closed_at(now) => return Err(errors::poll_closed()),
            None => {}
        }
        write.insert_row(&VoteRow { member_id, post_id, option_index: option, created_at: now }).await?;
        let time = self.platform.clock.now_after(locked.counters.active_at);
        add_to_vote_count(&mut write, &locked, option, 1, time).await?;
        write.emit(PostVoted(VoteData { post_id, member_id }).at(time));
        write.commit().await.map(|()| poll)
    }

    pub(crate) async fn erase_vote(&self, member_id: MemberId, post_id: PostId) -> Result<()> {
        let mut write = self.platform.write().await?;
        let locked = PostRow::lock(&mut write, post_id).await?;
        let Some(option) = write.one(select_voted_option(member_id, post_id)).await? else { return Ok(()) };
        write.execute(where_vote_is(VoteRow::delete(), member_id, post_id)).await?;
        let time = self.platform.clock.now_after(locked.counters.active_at);
        add_to_vote_count(&mut write, &locked, option, -1, time).await?;
        write.emit(PostVoteErased(VoteData { post_id, member_id }).at(time));
        write.commit().await
    }
}
