//! The one place where postings are decided: a batch at a time, under the lock of each account's row.

use std::sync::Arc;

use jishi_kernel::Result;
use jishi_platform::batcher::BatchHandler;
use jishi_platform::db::Reader;
use jishi_platform::documents::LiveDocument;
use jishi_platform::{Platform, Write};

use crate::batch::PostingBatch;
use crate::entry::Entry;
use crate::posting::{Posting, Refusal};
use crate::rules::model::Rules;

pub struct Ledger {
    pub(crate) platform: Platform,
    pub(crate) rules: Arc<LiveDocument<Rules>>,
}

impl Ledger {
    pub async fn open(platform: &Platform) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { platform: platform.clone(), rules: LiveDocument::open(platform).await? }))
    }

    /// Locks the accounts. A transaction that has other work must take its other locks first.
    pub(crate) async fn open_batch(
        &self,
        reader: &mut Reader<'_>,
        postings: &[Posting],
    ) -> Result<PostingBatch> {
        PostingBatch::open(reader, postings, &[], self.rules.get(), self.platform.clock.now()).await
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
    type Outcome = Result<Entry, Refusal>;
    const NAME: &'static str = "points";

    async fn settle(&self, postings: &[Posting]) -> Result<Vec<Self::Outcome>> {
        let mut write = self.platform.write().await?;
        let outcomes = self.post_all(&mut write, postings).await?;
        write.commit().await.map(|()| outcomes)
    }
}
