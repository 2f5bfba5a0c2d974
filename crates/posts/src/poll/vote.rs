//! Voting, and the results.

use jishi_kernel::input::{Field, Problems, Unknown, within};
use jishi_kernel::{Caller, Error, Id, MemberId, PostId, Result, Timestamp};
use jishi_platform::Write;
use jishi_platform::cache::{Invalidation, Memoized};
use jishi_platform::db::{Sql, retrying};
use jishi_platform::outbox::NewEvent;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::Poll;
use crate::Posts;
use crate::counts::Counts;
use crate::post::{self, not_found};
use crate::status::ContentStatus;

fn no_poll() -> Error {
    Error::NotFound("no such poll".into())
}

#[derive(Deserialize, ToSchema)]
pub struct NewVote {
    /// Its place among the options, from 0.
    #[serde(default)]
    #[schema(value_type = i64, required, minimum = 0, maximum = 9)]
    option: Field<i64>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[schema(as = Poll)]
pub struct PollView {
    pub question: Option<String>,
    pub options: Vec<PollOption>,
    pub vote_count: i64,
    pub closes_at: Option<Timestamp>,
    pub closed: bool,
    /// What the calling member chose.
    pub voted_option: Option<i64>,
}

#[derive(Serialize, ToSchema)]
pub struct PollOption {
    pub text: String,
    pub vote_count: i64,
}

/// The votes for each option. Options change only while there are none, so an edit does not outdate it.
pub struct Tally(Vec<i64>);

impl Memoized for Tally {
    const NAME: &'static str = "posts:tally";

    fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}

fn of_voter(start: &'static str, member_id: MemberId, id: PostId) -> Sql {
    Sql::new(start)
        .push(" FROM posts_vote WHERE member_id = ? AND post_id = ?")
        .bind(member_id.get())
        .bind(id.get())
}

impl Posts {
    pub(crate) async fn show_poll(
        &self,
        id: PostId,
        poll: Poll,
        viewer: Option<MemberId>,
    ) -> Result<PollView> {
        let db = &self.platform.db;
        let tally = Sql::new("SELECT vote_count FROM posts_tally WHERE post_id = ? ORDER BY option_index")
            .bind(id.get());
        let Tally(votes) = &*self.tallies.get(id.get(), || async { db.all(tally).await.map(Tally) }).await?;
        let voted_option = match viewer {
            Some(member_id) => db.one(of_voter("SELECT option_index", member_id, id)).await?,
            None => None,
        };
        let closed = poll.is_closed_at(self.platform.clock.now());
        let counted = poll.options.into_iter().zip(votes.iter().copied().chain(std::iter::repeat(0)));
        let options = counted.map(|(text, vote_count)| PollOption { text, vote_count }).collect();
        let Poll { question, closes_at, .. } = poll;
        Ok(PollView { question, options, vote_count: votes.iter().sum(), closes_at, closed, voted_option })
    }

    /// A vote is final. The same one again changes nothing.
    pub async fn vote(&self, caller: &Caller, id: PostId, vote: NewVote) -> Result<PollView> {
        let (member_id, mut problems) = (self.reacting(caller)?, Problems::new(&vote.unknown));
        let option = problems.required_with("option", vote.option, Ok);
        let option = problems.finish_with(|| option)?;
        self.shown(id).await?;
        let voting = retrying(|| async {
            let mut write = self.platform.write().await?;
            let locked = post::store::lock(&mut write, id).await?;
            (locked.post.status == ContentStatus::Visible).then_some(()).ok_or_else(not_found)?;
            let poll = super::store::find(&mut write, &[id]).await?.remove(&id).ok_or_else(no_poll)?;
            within(0..=poll.options.len() as i64 - 1)(option)
                .map_err(|invalid| Error::invalid("option", invalid))?;
            let now = self.platform.clock.now();
            match write.one::<i64>(of_voter("SELECT option_index", member_id, id)).await? {
                Some(earlier) if earlier == option => return Ok(poll),
                Some(_) => return Err(Error::conflict("already_voted", "you have voted for another option")),
                None if poll.is_closed_at(now) => {
                    return Err(Error::conflict("poll_closed", "voting has ended"));
                }
                None => {}
            }
            let row = [member_id.get().into(), id.get().into(), option.into(), now.into()];
            write.insert("posts_vote (member_id, post_id, option_index, created_at)", vec![row]).await?;
            self.count_vote(write, (member_id, id), &locked.counts, option, 1).await.map(|()| poll)
        });
        self.show_poll(id, voting.await?, Some(member_id)).await
    }

    pub(crate) async fn erase_vote(&self, member_id: MemberId, id: PostId) -> Result<()> {
        let mut write = self.platform.write().await?;
        let locked = post::store::lock(&mut write, id).await?;
        let Some(option) = write.one(of_voter("SELECT option_index", member_id, id)).await? else {
            return Ok(());
        };
        write.execute(of_voter("DELETE", member_id, id)).await?;
        self.count_vote(write, (member_id, id), &locked.counts, option, -1).await
    }

    async fn count_vote(
        &self,
        mut write: Write,
        (member_id, id): (MemberId, PostId),
        counts: &Counts,
        option: i64,
        increment: i64,
    ) -> Result<()> {
        let now = self.platform.clock.now_after(counts.active_at);
        let add = Sql::new(
            "UPDATE posts_tally SET vote_count = vote_count + ?, updated_at = ? WHERE post_id = ? AND option_index = ?",
        );
        write.execute(add.bind(increment).bind(now).bind(id.get()).bind(option)).await?;
        // No counter of the post changes, but it has been active.
        counts.add(&mut write, 0, 0, now).await?;
        let kind = if increment > 0 { "jishi.post.voted" } else { "jishi.post.vote_erased" };
        let event = NewEvent::new(
            kind,
            format!("posts/{id}/votes/{member_id}"),
            now,
            json!({"post_id": id, "member_id": member_id}),
        );
        write.emit(event.invalidating(Invalidation::of_memo::<Tally>(id.get())));
        write.commit().await
    }
}
