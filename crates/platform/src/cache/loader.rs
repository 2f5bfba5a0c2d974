//! Serves one type from this process, and fills its misses in batches from the levels below.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use jishi_kernel::{Error, Id, Result, Timestamp};
use parking_lot::Mutex;
use tokio::sync::{Semaphore, oneshot};

use super::flights::{Flights, Wanted};
use super::shared::{Found, Shared, Snapshot};
use super::{AUDIENCES, Cacheable, Cached, Entry, Erased, Levels, Lifetime, MISSING_FOR};
use crate::db::Database;
use crate::metrics::{Counter, Metrics};
use crate::redis::jittered_ms;
use crate::tasks::catching_panics;

/// Also the most connections that one type's misses can take from the database.
const LOADERS: usize = 4;
const IDS_PER_LOAD: usize = 256;
const MAX_FLIGHTS: usize = 50_000;
const LOCK_WAIT: Duration = Duration::from_millis(20);
/// Longer than a lock lives. Past it, the database is asked regardless.
const MAX_LOCK_WAITS: u32 = 150;
/// The cost of an entry besides its data: the map's own nodes, and the value's fixed part.
pub(super) const OVERHEAD_BYTES: usize = 512;

/// A row as the database gave it.
struct Loaded {
    version: i64,
    json: Vec<u8>,
    value: Erased,
}

enum Lookup {
    Hit(Entry),
    /// `None` if too many loads are under way.
    Miss(Option<oneshot::Receiver<Result<Entry>>>),
}

type Load = for<'a> fn(&'a Database, Vec<i64>) -> BoxFuture<'a, Result<HashMap<i64, Loaded>>>;

/// The cache of one type, with the type erased.
pub(super) struct Shelf {
    number: usize,
    name: &'static str,
    format: u32,
    lifetime: Lifetime,
    load: Load,
    decode: fn(&[u8]) -> Option<Option<Erased>>,
    levels: Levels,
    /// Also held while the local level changes, which keeps fills and invalidations in one order.
    flights: Mutex<Flights<Entry>>,
    loaders: Arc<Semaphore>,
    pub invalidations: AtomicU64,
    local_hits: Counter,
    redis_hits: Counter,
    database_rows: Counter,
    queries: Counter,
}

impl Shelf {
    pub fn new<T: Cacheable>(number: usize, levels: Levels, metrics: &Metrics) -> Self {
        let reads = |level| super::reads(metrics, T::NAME, level);
        Self {
            number,
            name: T::NAME,
            format: T::FORMAT,
            lifetime: T::LIFETIME,
            load: |db, ids| Box::pin(load_rows::<T>(db, ids)),
            decode: |json| Some(serde_json::from_slice::<Option<T>>(json).ok()?.map(erase)),
            levels,
            flights: Mutex::new(Flights::new()),
            loaders: Arc::new(Semaphore::new(LOADERS)),
            invalidations: 0.into(),
            local_hits: reads("process"),
            redis_hits: reads("redis"),
            database_rows: reads("database"),
            queries: super::queries(metrics, T::NAME),
        }
    }

    pub async fn get(self: &Arc<Self>, id: i64) -> Result<Option<Erased>> {
        let now = self.levels.clock.now();
        let found = self
            .local(id, now)
            .map_or_else(|| self.enqueue(|flights| self.join(flights, id, now)), Lookup::Hit);
        self.await_value(id, found, now).await
    }

    pub async fn get_many(self: &Arc<Self>, ids: Vec<i64>) -> Result<Vec<Option<Erased>>> {
        let now = self.levels.clock.now();
        let hits: Vec<_> = ids.iter().map(|id| self.local(*id, now).map(Lookup::Hit)).collect();
        let found: Vec<_> = match hits.iter().all(Option::is_some) {
            true => hits.into_iter().flatten().collect(),
            false => self.enqueue(|flights| {
                let or_join =
                    |(hit, id): (Option<_>, &i64)| hit.unwrap_or_else(|| self.join(flights, *id, now));
                hits.into_iter().zip(&ids).map(or_join).collect()
            }),
        };
        let mut values = Vec::with_capacity(ids.len());
        for (id, found) in ids.into_iter().zip(found) {
            values.push(self.await_value(id, found, now).await?);
        }
        Ok(values)
    }

    fn local(&self, id: i64, now: Timestamp) -> Option<Entry> {
        let entry = self.levels.find((self.number, id), now)?;
        self.local_hits.inc();
        Some(entry)
    }

    fn join(&self, flights: &mut Flights<Entry>, id: i64, now: Timestamp) -> Lookup {
        match self.local(id, now) {
            // A load landed since the first look.
            Some(entry) => Lookup::Hit(entry),
            None => Lookup::Miss((flights.len() < MAX_FLIGHTS).then(|| flights.join(id))),
        }
    }

    async fn await_value(self: &Arc<Self>, id: i64, found: Lookup, now: Timestamp) -> Result<Option<Erased>> {
        let overloaded = || Error::Unavailable("too many reads are waiting for the database".into());
        let entry = match found {
            Lookup::Hit(entry) => entry,
            Lookup::Miss(reader) => reader.ok_or_else(overloaded)?.await.map_err(|_| overloaded())??,
        };
        if entry.fresh_until <= now {
            self.enqueue(|flights| flights.refresh(id));
        }
        Ok(entry.value)
    }

    pub fn invalidate(&self, id: i64, version: i64) {
        let mut flights = self.flights.lock();
        flights.raise_floor(id, version);
        let key = (self.number, id);
        if self.levels.local.get(&key).is_some_and(|entry| entry.version < version) {
            self.levels.local.invalidate(&key);
        }
        // Last, so that whoever sees the new count no longer finds the old value.
        self.invalidations.fetch_add(1, Ordering::Release);
    }

    pub fn outdate_loads(&self) {
        self.flights.lock().outdate_all();
    }

    /// Changes the books, and starts a loader if that queued work and one is free.
    fn enqueue<R>(self: &Arc<Self>, change: impl FnOnce(&mut Flights<Entry>) -> R) -> R {
        let mut flights = self.flights.lock();
        let was_idle = flights.queued() == 0;
        let result = change(&mut flights);
        // If ids were queued already, a loader is on its way to them.
        if was_idle
            && flights.queued() > 0
            && let Ok(permit) = self.loaders.clone().try_acquire_owned()
        {
            tokio::spawn(self.clone().run_loader(permit));
        }
        result
    }

    async fn run_loader(self: Arc<Self>, permit: tokio::sync::OwnedSemaphorePermit) {
        loop {
            let batch = {
                let mut flights = self.flights.lock();
                let batch = flights.take(IDS_PER_LOAD);
                if batch.is_empty() {
                    // Under the lock, so that no id is queued between the look and the leaving.
                    return drop(permit);
                }
                batch
            };
            self.load_batch(batch).await;
        }
    }

    async fn load_batch(self: &Arc<Self>, batch: Vec<Wanted>) {
        let redis = &self.levels.redis;
        let Some((link, keep)) = redis.link().zip(self.lifetime.in_redis) else {
            return drop(self.load_from_database(&batch).await);
        };
        let shared = Shared::new(redis, link, self.name, self.format);
        let missed = self.load_from_redis(&shared, batch).await;
        let copies = self.load_from_database(&missed).await;
        let fill = |(wanted, copy): (&Wanted, Option<Snapshot>)| {
            let keep = if copy.as_ref().is_some_and(|copy| copy.version == 0) { MISSING_FOR } else { keep };
            shared.fill_and_unlock(wanted.id, copy, keep)
        };
        join_all(missed.iter().zip(copies).map(fill)).await;
    }

    /// Lands what Redis has, and returns the ids that are ours to load.
    async fn load_from_redis(self: &Arc<Self>, shared: &Shared<'_>, batch: Vec<Wanted>) -> Vec<Wanted> {
        let now = self.levels.clock.now();
        let found = join_all(batch.iter().map(|wanted| shared.read_or_lock(*wanted, now))).await;
        let (mut missed, mut locked) = (Vec::new(), Vec::new());
        for (wanted, found) in batch.into_iter().zip(found) {
            match found {
                Found::Copy(copy) if let Some(value) = (self.decode)(&copy.json) => {
                    self.redis_hits.inc();
                    self.land(wanted, value, &copy);
                }
                Found::Locked if wanted.waits < MAX_LOCK_WAITS => locked.push(wanted.id),
                _ => missed.push(wanted),
            }
        }
        if !locked.is_empty() {
            self.look_again_soon(locked);
        }
        missed
    }

    fn look_again_soon(self: &Arc<Self>, ids: Vec<i64>) {
        let shelf = self.clone();
        tokio::spawn(async move {
            tokio::time::sleep(LOCK_WAIT).await;
            shelf.enqueue(|flights| ids.into_iter().for_each(|id| flights.requeue_after_wait(id)));
        });
    }

    /// Lands every id, and returns for each a copy for Redis, unless the query failed.
    async fn load_from_database(&self, batch: &[Wanted]) -> Vec<Option<Snapshot>> {
        if batch.is_empty() {
            return Vec::new();
        }
        self.queries.inc();
        self.database_rows.inc_by(batch.len() as u64);
        let ids = batch.iter().map(|wanted| wanted.id).collect();
        let mut rows = catching_panics((self.load)(&self.levels.db, ids)).await;
        let now_ms = self.levels.clock.now().as_millis();
        let land = |wanted: &Wanted| {
            let rows = rows.as_mut().map_err(|error| self.flights.lock().fail(wanted.id, error)).ok()?;
            let (version, json, value) = match rows.remove(&wanted.id) {
                Some(row) => (row.version, row.json, Some(row.value)),
                None => (0, b"null".to_vec(), None),
            };
            let fresh_until = Timestamp::from_millis(now_ms + jittered_ms(self.lifetime.fresh));
            let copy = Snapshot { version, fresh_until, json };
            self.land(*wanted, value, &copy);
            Some(copy)
        };
        batch.iter().map(land).collect()
    }

    fn land(&self, asked: Wanted, value: Option<Erased>, copy: &Snapshot) {
        let keep =
            if value.is_some() { self.lifetime.in_process } else { MISSING_FOR.min(self.lifetime.fresh) };
        let bytes = u32::try_from(OVERHEAD_BYTES + (1 + AUDIENCES) * copy.json.len()).unwrap_or(u32::MAX);
        let kept_until = self.levels.clock.now() + keep;
        let entry = Entry { value, version: copy.version, fresh_until: copy.fresh_until, kept_until, bytes };
        let mut flights = self.flights.lock();
        if flights.land(asked, entry.version, &entry) {
            self.levels.local.insert((self.number, asked.id), entry);
        }
    }
}

async fn load_rows<T: Cacheable>(db: &Database, ids: Vec<i64>) -> Result<HashMap<i64, Loaded>> {
    let ids: Vec<T::Id> = ids.into_iter().map(Id::new).collect();
    let loaded = |value: T| {
        let json = serde_json::to_vec(&value).map_err(Error::internal)?;
        Ok((value.id().get(), Loaded { version: value.version(), json, value: erase(value) }))
    };
    T::load(db, &ids).await?.into_iter().map(loaded).collect()
}

fn erase<T: Cacheable>(value: T) -> Erased {
    Arc::new(Cached { value, replies: Default::default() })
}
