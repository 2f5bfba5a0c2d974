//! Results that have no row of their own, and so no version: lists, rankings, sums. They stay in this process.
//!
//! An entry starts as an empty cell, which its loaded value then replaces. So an invalidation, which drops the cell,
//! also drops a load that is under way.

use std::any::Any;
use std::hash::{BuildHasher, Hash, RandomState};
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Error, Result};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::cacheable::Lifetime;
use super::levels::{self, AnyValue, Entry, Levels, NOT_FOUND_TTL};
use crate::metrics::{Counter, Metrics};

/// The fixed part of a value, or the cell that loads it.
const OVERHEAD_BYTES: usize = 320;

pub trait Memoized: Send + Sync + 'static {
    /// `domain:entity`.
    const NAME: &'static str;

    /// About how much memory it holds.
    fn bytes(&self) -> usize;

    /// At most five minutes.
    fn lifetime(&self) -> Duration {
        Lifetime::STANDARD.in_process
    }
}

/// The memo of one type, with the type erased.
pub(super) struct MemoCache {
    number: usize,
    levels: Levels,
    /// Held while an entry is put in or taken out.
    changing: Mutex<()>,
    hasher: RandomState,
    hits: Counter,
    queries: Counter,
}

impl MemoCache {
    pub fn new(name: &'static str, number: usize, levels: Levels, metrics: &Metrics) -> Self {
        let hits = levels::read_counter(metrics, name, "process");
        let queries = levels::query_counter(metrics, name);
        Self { number, levels, changing: Mutex::default(), hasher: RandomState::new(), hits, queries }
    }

    pub fn invalidate(&self, id: i64) {
        let _changing = self.changing.lock();
        self.levels.local.invalidate(&(self.number, id));
    }

    fn invalidate_if_held(&self, id: i64, outdated: &dyn Any) {
        let _changing = self.changing.lock();
        if self.holds(id, outdated) {
            self.levels.local.invalidate(&(self.number, id));
        }
    }

    fn holds(&self, id: i64, value: &dyn Any) -> bool {
        self.find(id).is_some_and(|held| std::ptr::addr_eq(Arc::as_ptr(&held), value))
    }

    fn find(&self, id: i64) -> Option<AnyValue> {
        self.levels.find((self.number, id), self.levels.now())?.value
    }

    fn find_or_put(&self, id: i64, empty: impl FnOnce() -> AnyValue) -> AnyValue {
        self.find(id).unwrap_or_else(|| {
            let _changing = self.changing.lock();
            self.find(id).unwrap_or_else(|| self.put(id, empty(), 0, NOT_FOUND_TTL))
        })
    }

    /// Puts a value in the place of its cell, unless that was dropped meanwhile.
    fn complete_load(&self, id: i64, cell: &dyn Any, value: AnyValue, bytes: usize, lifetime: Duration) {
        let _changing = self.changing.lock();
        if self.holds(id, cell) {
            self.put(id, value, bytes, lifetime);
        }
    }

    fn put(&self, id: i64, value: AnyValue, bytes: usize, lifetime: Duration) -> AnyValue {
        let kept_until = self.levels.now() + lifetime;
        let bytes = u32::try_from(OVERHEAD_BYTES + bytes).unwrap_or(u32::MAX);
        let entry =
            Entry { value: Some(value.clone()), version: 0, fresh_until: kept_until, kept_until, bytes };
        self.levels.local.insert((self.number, id), entry);
        value
    }
}

/// Through it, concurrent misses share one load.
type LoadCell<T> = OnceCell<Result<Arc<T>>>;

enum Lookup<T> {
    Hit(Arc<T>),
    Miss(Arc<LoadCell<T>>),
}

pub struct Memo<T> {
    pub(super) results: Arc<MemoCache>,
    pub(super) value_type: PhantomData<T>,
}

impl<T: Memoized> Memo<T> {
    /// Concurrent misses make one load, and share its failure too.
    pub async fn get<F: Future<Output = Result<T>>>(
        &self,
        id: i64,
        load: impl FnOnce() -> F,
    ) -> Result<Arc<T>> {
        let cell = match self.look_up(id)? {
            Lookup::Hit(value) => {
                self.results.hits.inc();
                return Ok(value);
            }
            Lookup::Miss(cell) => cell,
        };
        // Boxed, so that a hit does not pay for moving the load's large state.
        let filling = Box::pin(cell.get_or_init(|| async {
            self.results.queries.inc();
            let loaded = load().await.inspect_err(|_| self.results.invalidate_if_held(id, &*cell))?;
            Ok(self.keep(id, &cell, loaded))
        }));
        filling.await.clone()
    }

    /// Like [`Self::get`], for a result that knows when it is outdated. All who find it so share one new load. That
    /// load began after each of them had asked, so its result needs no check.
    pub async fn get_current<F: Future<Output = Result<T>>>(
        &self,
        id: i64,
        is_current: impl FnOnce(&T) -> bool,
        load: impl Fn() -> F,
    ) -> Result<Arc<T>> {
        let mut is_own_load = false;
        let load_here = || {
            is_own_load = true;
            load()
        };
        let value = self.get(id, load_here).await?;
        if is_own_load || is_current(&value) {
            return Ok(value);
        }
        self.results.invalidate_if_held(id, &*value);
        self.get(id, load).await
    }

    /// In the order of `ids`. One call of `load` gets the positions of all that are missing, and returns a value for
    /// each. Unlike in [`Self::get`], concurrent misses do not share a load.
    pub async fn get_many<F: Future<Output = Result<Vec<T>>>>(
        &self,
        ids: &[i64],
        load: impl FnOnce(Vec<usize>) -> F,
    ) -> Result<Vec<Arc<T>>> {
        let mut values = Vec::with_capacity(ids.len());
        let mut missing = Vec::new();
        for (position, id) in ids.iter().enumerate() {
            values.push(match self.look_up(*id)? {
                Lookup::Hit(value) => Some(value),
                Lookup::Miss(cell) => {
                    missing.push((position, cell));
                    None
                }
            });
        }
        self.results.hits.inc_by((ids.len() - missing.len()) as u64);
        if !missing.is_empty() {
            self.results.queries.inc();
            let loaded = Box::pin(load(missing.iter().map(|(position, _)| *position).collect())).await?;
            for ((position, cell), value) in missing.into_iter().zip(loaded) {
                values[position] = Some(self.keep(ids[position], &cell, value));
            }
        }
        values.into_iter().collect::<Option<_>>().ok_or_else(|| Error::internal("a load left out a value"))
    }

    fn look_up(&self, id: i64) -> Result<Lookup<T>> {
        let held = self.results.find_or_put(id, || Arc::new(LoadCell::<T>::new()));
        let found = held.downcast().map(Lookup::Hit).or_else(|held| held.downcast().map(Lookup::Miss));
        found.map_err(|_| Error::internal("two cached types share a name"))
    }

    fn keep(&self, id: i64, cell: &LoadCell<T>, value: T) -> Arc<T> {
        let value = Arc::new(value);
        self.results.complete_load(id, cell, value.clone(), value.bytes(), value.lifetime());
        value
    }

    /// For a result that its reader has found outdated. Other instances are not told.
    pub fn forget(&self, id: i64) {
        self.results.invalidate(id);
    }

    /// The id of a result that is never invalidated, because its key holds the versions that it depends on.
    pub fn id_of(&self, key: impl Hash) -> i64 {
        self.results.hasher.hash_one(key) as i64
    }
}
