//! The one place where postings are decided: a batch at a time, under the lock of each account's row.

use std::sync::Arc;

use jiff::tz::TimeZone;
use jishi_kernel::{MemberId, Result, boxed};
use jishi_platform::batcher::BatchHandler;
use jishi_platform::db::Reader;
use jishi_platform::documents::{LiveDocument, Versioned};
use jishi_platform::{Eviction, Platform, Write};

use crate::batch::PostingBatch;
use crate::entry::Entry;
use crate::expiry::Expiry;
use crate::posting::{Posting, Refusal};
use crate::rules::model::Rules;

pub struct Ledger {
    pub(crate) platform: Platform,
    pub(crate) zone: TimeZone,
    pub(crate) rules: Arc<LiveDocument<Rules>>,
}

#[boxed]
impl Ledger {
    /// Points expire at the end of a month in `zone`.
    pub async fn open_in_zone(platform: &Platform, zone: TimeZone) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { platform: platform.clone(), zone, rules: LiveDocument::open(platform).await? }))
    }

    pub(crate) fn expiry(&self, rules: &Rules) -> Expiry {
        Expiry::new(rules, &self.zone, &self.platform.clock)
    }

    /// Locks the accounts. A transaction that has other work must take its other locks first.
    pub(crate) async fn open_batch(
        &self,
        reader: &mut Reader<'_>,
        postings: &[Posting],
    ) -> Result<PostingBatch> {
        self.open_batch_with(reader, postings, &[], self.rules.get()).await
    }

    /// Also locks the accounts of `other_members`, whose postings are not known yet.
    pub(crate) async fn open_batch_with(
        &self,
        reader: &mut Reader<'_>,
        postings: &[Posting],
        other_members: &[MemberId],
        rules: Arc<Versioned<Rules>>,
    ) -> Result<PostingBatch> {
        let expiry = self.expiry(&rules);
        let now = self.platform.clock.now();
        let mut batch = PostingBatch::open(reader, postings, other_members, rules, expiry, now).await?;
        batch.expire_due(&self.platform.ids)?;
        Ok(batch)
    }

    /// Adds the entries, events and invalidations of `postings` to `write`, and returns the outcome of each.
    pub(crate) async fn post_all(
        &self,
        write: &mut Write,
        postings: &[Posting],
    ) -> Result<Vec<Result<Entry, Refusal>>> {
        let mut batch = self.open_batch(&mut Reader::Locking(write), postings).await?;
        let outcomes = postings.iter().map(|posting| batch.post(posting)).collect();
        batch.save(write).await?;
        Ok(outcomes)
    }
}

impl BatchHandler for Ledger {
    type Item = Posting;
    type Outcome = (Result<Entry, Refusal>, Eviction);
    const NAME: &'static str = "points";

    async fn settle(&self, postings: &[Posting]) -> Result<Vec<Self::Outcome>> {
        let mut write = self.platform.write().await?;
        let outcomes = self.post_all(&mut write, postings).await?;
        let eviction = write.commit_before_eviction().await?;
        Ok(outcomes.into_iter().map(|outcome| (outcome, eviction.clone())).collect())
    }
}
