//! A transaction together with its events, audit records and invalidations.

use std::ops::{Deref, DerefMut};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use jishi_kernel::{Error, Result, Timestamp, boxed};

use crate::Platform;
use crate::audit::{self, Audit};
use crate::cache::Invalidation;
use crate::db::{Transaction, retrying};
use crate::outbox::{NewEvent, store};

/// What a domain's write takes. Everything registered on it commits with the state, or not at all.
pub struct Write {
    platform: Platform,
    transaction: Transaction,
    events: Vec<NewEvent>,
    invalidations: Vec<Invalidation>,
    audits: Vec<Audit>,
}

/// Ends when the caches no longer hold what a write has outdated. Await it before you answer the caller.
pub type Eviction = Shared<BoxFuture<'static, ()>>;

#[boxed]
impl Platform {
    pub async fn write(&self) -> Result<Write> {
        let transaction = self.db.begin().await?;
        Ok(Write {
            platform: self.clone(),
            transaction,
            events: Vec::new(),
            invalidations: Vec::new(),
            audits: Vec::new(),
        })
    }
}

#[boxed]
impl Write {
    pub fn now(&self) -> Timestamp {
        self.platform.clock.now()
    }

    /// The events of one write are delivered in the order of these calls.
    pub fn emit(&mut self, event: impl Into<NewEvent>) {
        let mut event = event.into();
        event.time.get_or_insert_with(|| self.now());
        self.events.push(event);
    }

    /// Names a cache entry that this write outdates. It is stored with the write's events, so a crash cannot lose it.
    /// The write must therefore also emit an event.
    pub fn invalidate(&mut self, invalidation: Invalidation) {
        self.invalidations.push(invalidation);
    }

    pub fn audit(&mut self, audit: Audit) {
        self.audits.push(audit);
    }

    /// Commits, and then evicts the invalidated entries from the caches.
    pub async fn commit(self) -> Result<()> {
        self.commit_to_database().await?.await;
        Ok(())
    }

    /// Commits, and leaves the eviction to a task, so that a batcher can begin its next batch meanwhile.
    pub async fn commit_before_eviction(self) -> Result<Eviction> {
        let tasks = self.platform.tasks.clone();
        let eviction = self.commit_to_database().await?.shared();
        tasks.spawn(eviction.clone());
        Ok(eviction)
    }

    /// Returns the eviction, which has not begun.
    async fn commit_to_database(self) -> Result<BoxFuture<'static, ()>> {
        let Self { platform, mut transaction, events, invalidations, audits } = self;
        debug_assert!(invalidations.is_empty() || !events.is_empty(), "an invalidation needs an event");
        audit::insert(&mut transaction, &platform, audits).await?;
        let encoded = (!invalidations.is_empty()).then(|| Invalidation::encode(&invalidations));
        let now = platform.clock.now();
        let witness = store::insert(&mut transaction, &platform.ids, &events, encoded, now).await?;
        if let Err(error) = transaction.commit().await {
            resolve_unknown_commit(&platform, witness, error).await?;
        }
        let eviction = async move {
            if let Some(row_id) = witness {
                platform.caches.announce(row_id, &invalidations).await;
            }
        };
        Ok(eviction.boxed())
    }
}

/// A commit that got no answer may have happened. Its outbox row, the `witness`, exists only if it did.
async fn resolve_unknown_commit(platform: &Platform, witness: Option<i64>, error: Error) -> Result<()> {
    if !matches!(error, Error::Interrupted(_) | Error::Unavailable(_)) {
        return Err(error);
    }
    let unknown = || Error::Unavailable(format!("the outcome of a commit is unknown: {error}"));
    let witness = witness.ok_or_else(unknown)?;
    match retrying(|| store::was_committed(&platform.db, witness)).await {
        Ok(true) => Ok(()),
        Ok(false) => Err(error),
        Err(_) => Err(unknown()),
    }
}

impl Deref for Write {
    type Target = Transaction;

    fn deref(&self) -> &Transaction {
        &self.transaction
    }
}

impl DerefMut for Write {
    fn deref_mut(&mut self) -> &mut Transaction {
        &mut self.transaction
    }
}
