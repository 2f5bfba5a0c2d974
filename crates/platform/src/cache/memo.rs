//! Results that have no row of their own, and so no version: lists, rankings, sums. They stay in this process.
//!
//! An entry is put in place empty and filled afterwards. So an invalidation, which drops it, also drops a
//! load that is under way.

use std::hash::{BuildHasher, Hash, RandomState};
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Error, Result};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::cacheable::Lifetime;
use super::levels::{self, AnyValue, Entry, Levels, NOT_FOUND_TTL, OVERHEAD_BYTES};
use crate::metrics::{Counter, Metrics};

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

    fn invalidate_if(&self, id: i64, is_outdated: impl FnOnce(&AnyValue) -> bool) {
        let _changing = self.changing.lock();
        if self.find(id).is_some_and(|held| is_outdated(&held)) {
            self.levels.local.invalidate(&(self.number, id));
        }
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

    /// Gives a filled entry its weight and lifetime, unless it was dropped meanwhile.
    fn complete_load(&self, id: i64, cell: AnyValue, bytes: usize, lifetime: Duration) {
        let _changing = self.changing.lock();
        if self.find(id).is_some_and(|held| Arc::ptr_eq(&held, &cell)) {
            self.put(id, cell, bytes, lifetime);
        }
    }

    fn put(&self, id: i64, cell: AnyValue, bytes: usize, lifetime: Duration) -> AnyValue {
        let kept_until = self.levels.now() + lifetime;
        let bytes = u32::try_from(OVERHEAD_BYTES + bytes).unwrap_or(u32::MAX);
        let entry =
            Entry { value: Some(cell.clone()), version: 0, fresh_until: kept_until, kept_until, bytes };
        self.levels.local.insert((self.number, id), entry);
        cell
    }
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
        let erased = self.results.find_or_put(id, || Arc::new(OnceCell::<Result<Arc<T>>>::new()));
        let cell = Self::cell_of(&erased)?;
        if let Some(value) = cell.get() {
            self.results.hits.inc();
            return value.clone();
        }
        // Boxed, so that a hit does not pay for moving the load's large state.
        let filling = Box::pin(cell.get_or_init(|| async {
            self.results.queries.inc();
            let loaded = load().await;
            let bytes = loaded.as_ref().map_or(0, T::bytes);
            let lifetime = loaded.as_ref().map_or(Duration::ZERO, T::lifetime);
            self.results.complete_load(id, erased.clone(), bytes, lifetime);
            loaded.map(Arc::new)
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
        self.results.invalidate_if(id, |erased| {
            let held = Self::cell_of(erased).ok().and_then(OnceCell::get);
            matches!(held, Some(Ok(held)) if Arc::ptr_eq(held, &value))
        });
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
            let erased = self.results.find_or_put(*id, || Arc::new(OnceCell::<Result<Arc<T>>>::new()));
            let value = Self::cell_of(&erased)?.get().cloned().transpose()?;
            if value.is_none() {
                missing.push((position, erased));
            }
            values.push(value);
        }
        self.results.hits.inc_by((ids.len() - missing.len()) as u64);
        if !missing.is_empty() {
            self.results.queries.inc();
            let loaded = Box::pin(load(missing.iter().map(|(position, _)| *position).collect())).await?;
            for ((position, erased), value) in missing.into_iter().zip(loaded) {
                let value = Arc::new(value);
                if Self::cell_of(&erased)?.set(Ok(value.clone())).is_ok() {
                    self.results.complete_load(ids[position], erased, value.bytes(), value.lifetime());
                }
                values[position] = Some(value);
            }
        }
        values.into_iter().collect::<Option<_>>().ok_or_else(|| Error::internal("a load left out a value"))
    }

    fn cell_of(erased: &AnyValue) -> Result<&OnceCell<Result<Arc<T>>>> {
        erased.downcast_ref().ok_or_else(|| Error::internal("two cached types share a name"))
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
