//! The one cache that every domain reads through: this process, then Redis, then the database.

mod coherence;
mod flights;
mod invalidation;
mod loader;
mod memo;
mod rewind;
mod shared;

use std::any::Any;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use jishi_kernel::{Clock, Error, Id, Result, Timestamp};
use parking_lot::RwLock;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::coherence::keep_coherent;
pub use self::invalidation::Invalidation;
use self::loader::Shelf;
use self::memo::Drawer;
pub use self::memo::{Memo, Memoized};
use crate::db::Database;
use crate::metrics::{Counter, Metrics};
use crate::redis::Redis;

/// How long it is remembered that an id names nothing.
const MISSING_FOR: Duration = Duration::from_secs(5 * 60);
/// How many different replies one value can keep ready.
const AUDIENCES: usize = 2;

/// Something that can be cached by id.
pub trait Cacheable: Serialize + DeserializeOwned + Send + Sync + 'static {
    type Id: Id;
    /// `domain:entity`, as in its Redis keys.
    const NAME: &'static str;
    /// Raise it when the serialised form changes, so that releases ignore each other's entries.
    const FORMAT: u32 = 1;
    const LIFETIME: Lifetime = Lifetime::STANDARD;

    fn id(&self) -> Self::Id;
    /// At least 1, and higher after each change.
    fn version(&self) -> i64;
    /// Those of `ids` that exist, in one query.
    fn load(db: &Database, ids: &[Self::Id]) -> impl Future<Output = Result<Vec<Self>>> + Send;
}

#[derive(Clone, Copy)]
pub struct Lifetime {
    /// After this an entry is still served, while one task refreshes it.
    pub fresh: Duration,
    pub in_process: Duration,
    /// `None` skips Redis.
    pub in_redis: Option<Duration>,
}

impl Lifetime {
    pub const STANDARD: Self = Self {
        fresh: Duration::from_secs(5 * 60),
        in_process: Duration::from_secs(60),
        in_redis: Some(Duration::from_secs(30 * 60)),
    };
}

/// A cached value, with the replies that have been rendered from it.
pub struct Cached<T> {
    value: T,
    replies: [OnceLock<(u64, Bytes)>; AUDIENCES],
}

impl<T> Cached<T> {
    /// The JSON for one audience (0 or 1), rendered only the first time. `stamp` stands for whatever else
    /// the view depends on: once that changes, it is rendered each time, until the entry lapses.
    pub fn reply<'a, V: Serialize>(
        &'a self,
        audience: usize,
        stamp: u64,
        view: impl FnOnce(&'a T) -> V,
    ) -> Result<Bytes> {
        if let Some((_, reply)) = self.replies[audience].get().filter(|ready| ready.0 == stamp) {
            return Ok(reply.clone());
        }
        let json =
            Bytes::from(serde_json::to_vec(&view(&self.value)).map_err(Error::internal)?.into_boxed_slice());
        let _ = self.replies[audience].set((stamp, json.clone()));
        Ok(json)
    }
}

impl<T> Deref for Cached<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// A `Cached<T>` of some `T`: all types share one byte budget.
type Erased = Arc<dyn Any + Send + Sync>;

#[derive(Clone)]
struct Entry {
    /// `None` for an id that names nothing; its version is 0.
    value: Option<Erased>,
    version: i64,
    fresh_until: Timestamp,
    kept_until: Timestamp,
    bytes: u32,
}

/// What the caches of all types share.
#[derive(Clone)]
struct Levels {
    /// By shelf number and id.
    local: moka::sync::Cache<(usize, i64), Entry>,
    redis: Redis,
    db: Database,
    clock: Clock,
}

impl Levels {
    /// While the database is down nothing can change, and nothing can be loaded again: what is here serves.
    fn find(&self, key: (usize, i64), now: Timestamp) -> Option<Entry> {
        // No entry is kept longer than this, unless a clock that was ahead has dated it.
        let latest = now + MISSING_FOR + Clock::MAX_SKEW;
        let is_current = |entry: &Entry| now < entry.kept_until && entry.kept_until <= latest;
        self.local.get(&key).filter(|entry| is_current(entry) || self.db.is_down())
    }
}

pub struct Caches {
    levels: Levels,
    metrics: Metrics,
    shelves: RwLock<HashMap<&'static str, Arc<Shelf>>>,
    drawers: RwLock<HashMap<&'static str, Arc<Drawer>>>,
    /// The id of an event of this instance's last write, or 0.
    last_write: AtomicI64,
}

impl Caches {
    pub(crate) fn new(
        max_bytes: u64,
        db: &Database,
        redis: &Redis,
        clock: &Clock,
        metrics: &Metrics,
    ) -> Self {
        let local = moka::sync::Cache::builder()
            .max_capacity(max_bytes)
            .weigher(|_, entry: &Entry| entry.bytes)
            // Only frees memory: whether an entry may be served is judged by our own clock.
            .time_to_live(MISSING_FOR)
            .build();
        let weighed = local.clone();
        metrics.sample("cache_bytes", "The size of the in-process cache", &[], move || {
            weighed.run_pending_tasks();
            weighed.weighted_size() as i64
        });
        let levels = Levels { local, redis: redis.clone(), db: db.clone(), clock: clock.clone() };
        Self {
            levels,
            metrics: metrics.clone(),
            shelves: RwLock::default(),
            drawers: RwLock::default(),
            last_write: 0.into(),
        }
    }

    pub fn of<T: Cacheable>(&self) -> Cache<T> {
        let mut shelves = self.shelves.write();
        let number = shelves.len();
        let new = || Arc::new(Shelf::new::<T>(number, self.levels.clone(), &self.metrics));
        Cache { shelf: shelves.entry(T::NAME).or_insert_with(new).clone(), of: PhantomData }
    }

    pub fn memo<T: Memoized>(&self) -> Memo<T> {
        let mut drawers = self.drawers.write();
        // From the other end than the shelves.
        let number = usize::MAX - drawers.len();
        let new = || Arc::new(Drawer::new(T::NAME, number, self.levels.clone(), &self.metrics));
        Memo { drawer: drawers.entry(T::NAME).or_insert_with(new).clone(), of: PhantomData }
    }
}

fn reads(metrics: &Metrics, cache: &str, level: &str) -> Counter {
    let help = "Cache lookups, by the level that answered";
    metrics.counter("cache_reads", help, &[("cache", cache), ("level", level)])
}

fn queries(metrics: &Metrics, cache: &str) -> Counter {
    metrics.counter("cache_queries", "Queries made to fill a cache", &[("cache", cache)])
}

pub struct Cache<T> {
    shelf: Arc<Shelf>,
    of: PhantomData<T>,
}

impl<T> Clone for Cache<T> {
    fn clone(&self) -> Self {
        Self { shelf: self.shelf.clone(), of: PhantomData }
    }
}

impl<T: Cacheable> Cache<T> {
    /// Misses that are awaited together, here or in other requests, are loaded in one query.
    pub async fn get(&self, id: T::Id) -> Result<Option<Arc<Cached<T>>>> {
        restore(self.shelf.get(id.get()).await?)
    }

    /// Rises whenever any value of this type is outdated. What was made of several values holds while it stands.
    pub fn invalidations(&self) -> u64 {
        self.shelf.invalidations.load(Ordering::Acquire)
    }

    /// In the order of `ids`. All that are missing go into one load.
    pub async fn get_many(&self, ids: &[T::Id]) -> Result<Vec<Option<Arc<Cached<T>>>>> {
        self.shelf.get_many(ids.iter().map(|id| id.get()).collect()).await?.into_iter().map(restore).collect()
    }
}

fn restore<T: Cacheable>(value: Option<Erased>) -> Result<Option<Arc<Cached<T>>>> {
    value
        .map(|value| value.downcast().map_err(|_| Error::internal("two cached types share a name")))
        .transpose()
}
