//! What the earning rules give for things that happen elsewhere.

use std::sync::Arc;

use jishi_kernel::{Cents, MemberId, Result, Timestamp, boxed};
use jishi_platform::Write;
use jishi_platform::db::Reader;
use jishi_platform::documents::Versioned;

use crate::entry::Kind;
use crate::posting::{Intent, MAX_POINTS, Posting};
use crate::predecessors::{PROFILE_SOURCE, Predecessors};
use crate::rules::model::Rules;
use crate::{Points, post_awards};

/// Something that a member did, for which a rule may give or take points.
pub enum EarningTrigger {
    OrderPaid(Cents),
    OrderRefunded,
    PostPublished,
    /// Deleted or hidden.
    PostRemoved,
    PostRestored,
    ProfileChanged {
        completeness: i64,
    },
}

/// The awards that one transaction gives or takes back.
pub struct Awards<'a> {
    points: &'a Points,
    rules: Arc<Versioned<Rules>>,
    postings: Vec<Posting>,
    /// In the order in which they happened.
    post_changes: Vec<PostChange>,
}

/// Its posting depends on the ledger, so it is made once the account is locked.
struct PostChange {
    member_id: MemberId,
    post: String,
    is_restored: bool,
}

#[boxed]
impl Points {
    /// Reads the rules from the database, so that an event after an edit never gets the old rules.
    pub async fn begin_awards(&self, write: &mut Write) -> Result<Awards<'_>> {
        Ok(Awards {
            points: self,
            rules: self.ledger.rules.lock_shared(write).await?,
            postings: Vec::new(),
            post_changes: Vec::new(),
        })
    }
}

#[boxed]
impl Awards<'_> {
    /// If not, there is no need to find out how complete a changed profile is.
    pub fn rewards_profiles(&self) -> bool {
        self.rules.profile_completed.points > 0
    }

    /// `subject` names the order or the post, as `orders/ID`. Each counts once, however often it is added.
    pub fn add(
        &mut self,
        member_id: MemberId,
        subject: &str,
        trigger: EarningTrigger,
        at: Timestamp,
    ) -> Result<()> {
        let Rules { order_paid, post_published, profile_completed, .. } = &self.rules.content;
        let ids = &self.points.platform.ids;
        let (source, kind, amount, daily_cap) = match trigger {
            EarningTrigger::OrderPaid(price) => {
                let amount = order_paid.points + price.0.saturating_mul(order_paid.points_per_yuan) / 100;
                (subject, Kind::OrderPaid, amount.min(MAX_POINTS), order_paid.daily_cap)
            }
            // The award is taken back whatever the rule says now.
            EarningTrigger::OrderRefunded => {
                self.postings.push(Posting::reversal(
                    ids.next()?,
                    member_id,
                    Kind::OrderRefunded,
                    subject.into(),
                ));
                return Ok(());
            }
            EarningTrigger::PostPublished => {
                (subject, Kind::PostPublished, post_published.points, post_published.daily_cap)
            }
            EarningTrigger::PostRemoved | EarningTrigger::PostRestored => {
                let is_restored = matches!(trigger, EarningTrigger::PostRestored);
                self.post_changes.push(PostChange { member_id, post: subject.into(), is_restored });
                return Ok(());
            }
            EarningTrigger::ProfileChanged { completeness }
                if completeness < profile_completed.completeness =>
            {
                return Ok(());
            }
            EarningTrigger::ProfileChanged { .. } => {
                (PROFILE_SOURCE, Kind::ProfileCompleted, profile_completed.points, None)
            }
        };
        if amount > 0 {
            let intent = Intent::Award { kind, amount, day: at.date_in(&self.points.zone), daily_cap };
            let mut posting = Posting::new(ids.next()?, member_id, source.into(), intent);
            if kind != Kind::ProfileCompleted {
                // Otherwise earning, spending and undoing could be repeated without end.
                posting.collection_id = Some(ids.next()?);
            }
            self.postings.push(posting);
        }
        Ok(())
    }

    pub async fn save(self, write: &mut Write) -> Result<()> {
        let platform = &self.points.platform;
        let now = platform.clock.now();
        let authors = Vec::from_iter(self.post_changes.iter().map(|change| change.member_id));
        let mut members = Vec::from_iter(self.postings.iter().map(|posting| posting.member_id));
        members.extend(&authors);
        let mut predecessors = Predecessors::lock(write, members).await?;
        let predecessor_ids = predecessors.ids();
        let profile_awards =
            Vec::from_iter(predecessor_ids.iter().map(|id| (*id, PROFILE_SOURCE.to_owned())));
        let other_members = [authors, predecessor_ids].concat();

        let mut reader = Reader::Locking(write);
        let ledger = &self.points.ledger;
        let mut batch =
            ledger.open_batch_with(&mut reader, &self.postings, &other_members, self.rules).await?;
        batch.load(&mut reader, profile_awards).await?;
        let posts = self.post_changes.iter().map(|change| (change.member_id, change.post.as_str()));
        post_awards::load(&mut batch, &mut reader, posts.collect()).await?;

        for posting in self.postings {
            // A refusal means that nothing is due: a cap is reached, or the refunded order had earned nothing.
            predecessors.post(&mut batch, posting);
        }
        for PostChange { member_id, post, is_restored } in &self.post_changes {
            let id = platform.ids.next()?;
            let posting = if *is_restored {
                let collection_id = Some(platform.ids.next()?);
                Posting { collection_id, ..post_awards::restoration(&batch, id, *member_id, post) }
            } else {
                post_awards::removal(&batch, id, *member_id, post)
            };
            // A refusal means that the post had earned nothing, or that an operator has reversed its award.
            predecessors.post(&mut batch, posting);
        }
        predecessors.save(write, now).await?;
        batch.save(write).await
    }
}
