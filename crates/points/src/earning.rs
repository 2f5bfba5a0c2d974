//! What the earning rules give for things that happen elsewhere.

use std::sync::Arc;

use jishi_kernel::{Cents, MemberId, Result, Timestamp};
use jishi_platform::Write;
use jishi_platform::db::Reader;
use jishi_platform::documents::Edition;

use crate::book::Book;
use crate::posting::{Intent, Posting};
use crate::rules::Rules;
use crate::{Kind, MAX_POINTS, Points, post_awards};

pub enum Deed {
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

/// The deeds that one transaction rewards.
pub struct Earning<'a> {
    points: &'a Points,
    rules: Arc<Edition<Rules>>,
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

impl Points {
    /// By the stored rules, so that what follows an edit is never judged by the old ones.
    pub async fn earning(&self, write: &mut Write) -> Result<Earning<'_>> {
        Ok(Earning {
            points: self,
            rules: self.ledger.rules.pin(write).await?,
            postings: Vec::new(),
            post_changes: Vec::new(),
        })
    }
}

impl Earning<'_> {
    /// If not, there is no need to find out how complete a changed profile is.
    pub fn rewards_profiles(&self) -> bool {
        self.rules.profile_completed.points > 0
    }

    /// `subject` names the order or the post, as `orders/ID`. Each counts once, however often it is told.
    pub fn add(&mut self, member_id: MemberId, subject: &str, deed: Deed, at: Timestamp) -> Result<()> {
        let Rules { order_paid, post_published, profile_completed, .. } = &self.rules.content;
        let ids = &self.points.platform.ids;
        let (source, kind, amount, daily_cap) = match deed {
            Deed::OrderPaid(price) => {
                let amount = order_paid.points + price.0.saturating_mul(order_paid.points_per_yuan) / 100;
                (subject, Kind::OrderPaid, amount.min(MAX_POINTS), order_paid.daily_cap)
            }
            // Whatever the rule says now.
            Deed::OrderRefunded => {
                self.postings.push(Posting::reversal(
                    ids.next()?,
                    member_id,
                    Kind::OrderRefunded,
                    subject.into(),
                ));
                return Ok(());
            }
            Deed::PostPublished => {
                (subject, Kind::PostPublished, post_published.points, post_published.daily_cap)
            }
            Deed::PostRemoved | Deed::PostRestored => {
                let is_restored = matches!(deed, Deed::PostRestored);
                self.post_changes.push(PostChange { member_id, post: subject.into(), is_restored });
                return Ok(());
            }
            Deed::ProfileChanged { completeness } if completeness < profile_completed.completeness => {
                return Ok(());
            }
            Deed::ProfileChanged { .. } => {
                ("profile", Kind::ProfileCompleted, profile_completed.points, None)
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
        let mut reader = Reader::Locking(write);
        let authors = Vec::from_iter(self.post_changes.iter().map(|change| change.member_id));
        let mut book =
            Book::open(&mut reader, &self.postings, &authors, self.rules, platform.clock.now()).await?;
        let posts = self.post_changes.iter().map(|change| (change.member_id, change.post.as_str()));
        post_awards::load(&mut book, &mut reader, posts.collect()).await?;

        for posting in &self.postings {
            // A refusal means that nothing is due: a cap is reached, or the refunded order had earned nothing.
            let _ = book.enter(posting);
        }
        for PostChange { member_id, post, is_restored } in &self.post_changes {
            let id = platform.ids.next()?;
            let posting = if *is_restored {
                let collection_id = Some(platform.ids.next()?);
                Posting { collection_id, ..post_awards::restoration(&book, id, *member_id, post) }
            } else {
                post_awards::removal(&book, id, *member_id, post)
            };
            // A refusal means that the post had earned nothing, or that an operator has reversed its award.
            let _ = book.enter(&posting);
        }
        book.save(write).await
    }
}
