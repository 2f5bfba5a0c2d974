//! The one place where postings are decided: a batch at a time, under the lock of each account's row.

use std::sync::Arc;

use jishi_kernel::Result;
use jishi_platform::Platform;
use jishi_platform::batcher::Settle;
use jishi_platform::db::Reader;
use jishi_platform::documents::Live;

use crate::book::Book;
use crate::posting::Refusal;
use crate::rules::Rules;
use crate::{Entry, Posting};

pub struct Ledger {
    pub(crate) platform: Platform,
    pub(crate) rules: Arc<Live<Rules>>,
}

impl Ledger {
    pub async fn open(platform: &Platform) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { platform: platform.clone(), rules: Live::open(platform).await? }))
    }

    /// For a transaction that has other work too. Accounts are locked after everything else.
    pub(crate) async fn book(&self, reader: &mut Reader<'_>, postings: &[Posting]) -> Result<Book> {
        Book::open(reader, postings, &[], self.rules.get(), self.platform.clock.now()).await
    }
}

impl Settle for Ledger {
    type Item = Posting;
    type Outcome = Result<Entry, Refusal>;
    const NAME: &'static str = "points";

    async fn settle(&self, postings: &[Posting]) -> Result<Vec<Self::Outcome>> {
        let mut write = self.platform.write().await?;
        let mut book = self.book(&mut Reader::Locking(&mut write), postings).await?;
        let outcomes = postings.iter().map(|posting| book.enter(posting)).collect();
        book.save(&mut write).await?;
        write.commit().await.map(|()| outcomes)
    }
}
