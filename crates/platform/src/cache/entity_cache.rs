//! Serves one type from this process, and fills its misses in batches from the levels below.

use std::any::Any;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::{BoxFuture, join_all};
use jishi_kernel::{Error, Id, Result, Timestamp};
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::cacheable::{Cacheable, Cached, Lifetime, SHARING_BYTES};
use super::levels::{self, AnyValue, Entry, Levels, NOT_FOUND_TTL};
use super::redis_level::{RedisBatch, RedisEntry, RedisLookup};
use super::single_flight::{LoadRequest, SingleFlight};
use crate::db::Database;
use crate::metrics::{Counter, Metrics};
use crate::redis::jittered_ms;
use crate::tasks::catch_panic;

/// Also the most connections that one type's misses can take from the database.
const LOADERS: usize = 4;
const IDS_PER_LOAD: usize = 256;
const MAX_PENDING_LOADS: usize = 50_000;
const LOCK_WAIT: Duration = Duration::from_millis(20);
/// Longer than a lock lives. Past it, the database is asked regardless.
const MAX_LOCK_WAITS: u32 = 150;
/// A read in the last eighth of an entry's time refreshes it, so that a hot one never lapses.
const REFRESH_AHEAD_DIVISOR: u32 = 8;
const USUAL_REPLY_BYTES: usize = 1024;

pub struct Cache<T> {
    pub(super) entities: Arc<EntityCache>,
    pub(super) value_type: PhantomData<T>,
}

impl<T> Clone for Cache<T> {
    fn clone(&self) -> Self {
        Self { entities: self.entities.clone(), value_type: PhantomData }
    }
}

impl<T: Cacheable> Cache<T> {
    /// Misses that are awaited together, here or in other requests, are loaded in one query.
    pub async fn get(&self, id: T::Id) -> Result<Option<Arc<Cached<T>>>> {
        match self.entities.look_up(id.get()) {
            Lookup::Hit(value) => downcast(value),
            Lookup::Miss(reader) => downcast(self.entities.await_load(id.get(), reader).await?),
        }
    }

    /// In the order of `ids`. All that are missing go into one load.
    pub async fn get_many(&self, ids: &[T::Id]) -> Result<Vec<Option<Arc<Cached<T>>>>> {
        self.entities
            .get_many(ids.iter().map(|id| id.get()).collect())
            .await?
            .into_iter()
            .map(downcast)
            .collect()
    }

    /// The JSON for one audience (0 or 1), which a value that is read often keeps ready. `stamp` stands for whatever else
    /// the view depends on: once that changes, it is rendered each time, until the entry is loaded again.
    pub fn reply<'a, V: Serialize>(
        &self,
        cached: &'a Cached<T>,
        audience: usize,
        stamp: u64,
        view: impl FnOnce(&'a T) -> V,
    ) -> Result<Bytes> {
        if let Some(json) = cached.ready_reply(audience, stamp) {
            return Ok(json);
        }
        let value: &T = cached;
        let mut json = Vec::with_capacity(USUAL_REPLY_BYTES);
        serde_json::to_writer(&mut json, &view(value)).map_err(Error::internal)?;
        if let Some(bytes) = cached.keep_reply(audience, stamp, &json) {
            self.entities.add_bytes(value.id().get(), cached, bytes);
        }
        Ok(json.into())
    }
}

fn downcast<T: Cacheable>(value: Option<AnyValue>) -> Result<Option<Arc<Cached<T>>>> {
    value
        .map(|value| value.downcast().map_err(|_| Error::internal("two cached types share a name")))
        .transpose()
}

/// A value, with the memory that it holds.
struct Weighed {
    value: AnyValue,
    bytes: usize,
}

/// A row as the database gave it.
struct Loaded {
    version: i64,
    json: Vec<u8>,
    value: Weighed,
}

/// `None` if too many loads are under way.
type Reader = Option<oneshot::Receiver<Result<Entry>>>;

enum Lookup {
    Hit(Option<AnyValue>),
    Miss(Reader),
}

type Load = for<'a> fn(&'a Database, Vec<i64>) -> BoxFuture<'a, Result<HashMap<i64, Loaded>>>;

/// The cache of one type, with the type erased.
pub(super) struct EntityCache {
    number: usize,
    name: &'static str,
    format: u32,
    lifetime: Lifetime,
    load: Load,
    decode: fn(&[u8]) -> Option<Option<Weighed>>,
    levels: Levels,
    /// Also held while the local level changes, which keeps fills and invalidations in one order.
    loads: Mutex<SingleFlight<Entry>>,
    loaders: Arc<Semaphore>,
    local_hits: Counter,
    redis_hits: Counter,
    database_rows: Counter,
    queries: Counter,
}

impl EntityCache {
    pub fn new<T: Cacheable>(number: usize, levels: Levels, metrics: &Metrics) -> Self {
        let reads = |level| levels::read_counter(metrics, T::NAME, level);
        Self {
            number,
            name: T::NAME,
            format: T::FORMAT,
            lifetime: T::LIFETIME,
            load: |db, ids| Box::pin(load_rows::<T>(db, ids)),
            decode: |json| {
                Some(serde_json::from_slice::<Option<T>>(json).ok()?.map(|value| erase(value, json)))
            },
            levels,
            loads: Mutex::new(SingleFlight::new()),
            loaders: Arc::new(Semaphore::new(LOADERS)),
            local_hits: reads("process"),
            redis_hits: reads("redis"),
            database_rows: reads("database"),
            queries: levels::query_counter(metrics, T::NAME),
        }
    }

    fn look_up(self: &Arc<Self>, id: i64) -> Lookup {
        let now = self.levels.now();
        match self.local(id, now) {
            Some(entry) => Lookup::Hit(self.serve(id, entry, now)),
            None => self.enqueue(|loads| self.join(loads, id, now)),
        }
    }

    async fn get_many(self: &Arc<Self>, ids: Vec<i64>) -> Result<Vec<Option<AnyValue>>> {
        let now = self.levels.now();
        let mut values = Vec::with_capacity(ids.len());
        let mut missing = Vec::new();
        for (position, id) in ids.iter().enumerate() {
            let entry = self.local(*id, now);
            if entry.is_none() {
                missing.push(position);
            }
            values.push(entry.and_then(|entry| self.serve(*id, entry, now)));
        }
        if missing.is_empty() {
            return Ok(values);
        }
        let lookups = self.enqueue(|loads| {
            Vec::from_iter(missing.iter().map(|position| self.join(loads, ids[*position], now)))
        });
        for (position, lookup) in missing.into_iter().zip(lookups) {
            values[position] = match lookup {
                Lookup::Hit(value) => value,
                Lookup::Miss(reader) => self.await_load(ids[position], reader).await?,
            };
        }
        Ok(values)
    }

    fn local(&self, id: i64, now: Timestamp) -> Option<Entry> {
        let entry = self.levels.find((self.number, id), now)?;
        self.local_hits.inc();
        Some(entry)
    }

    fn join(&self, loads: &mut SingleFlight<Entry>, id: i64, now: Timestamp) -> Lookup {
        match self.local(id, now) {
            // A load has completed since the first lookup.
            Some(entry) => Lookup::Hit(entry.value),
            None => Lookup::Miss((loads.len() < MAX_PENDING_LOADS).then(|| loads.join(id))),
        }
    }

    async fn await_load(self: &Arc<Self>, id: i64, reader: Reader) -> Result<Option<AnyValue>> {
        let overloaded = || Error::Unavailable("too many reads are waiting for the database".into());
        let entry = reader.ok_or_else(overloaded)?.await.map_err(|_| overloaded())??;
        Ok(self.serve(id, entry, self.levels.now()))
    }

    /// Starts a refresh if one is due. The reader does not wait for it.
    fn serve(self: &Arc<Self>, id: i64, entry: Entry, now: Timestamp) -> Option<AnyValue> {
        if entry.fresh_until <= now && !self.levels.db.is_down() {
            self.enqueue(|loads| {
                // Half of the room is left to the misses, for which readers wait.
                if loads.len() < MAX_PENDING_LOADS / 2 {
                    loads.refresh(id);
                }
            });
        }
        entry.value
    }

    pub fn invalidate(&self, id: i64, version: i64) {
        let mut loads = self.loads.lock();
        loads.raise_min_version(id, version);
        self.levels.local.invalidate_older(&(self.number, id), version);
    }

    fn add_bytes(&self, id: i64, value: &dyn Any, bytes: usize) {
        let _loads = self.loads.lock();
        self.levels.local.add_bytes((self.number, id), value, bytes);
    }

    pub fn outdate_loads(&self) {
        self.loads.lock().outdate_all();
    }

    /// Changes the pending loads, and starts a loader if that queued work and one is free.
    fn enqueue<R>(self: &Arc<Self>, change: impl FnOnce(&mut SingleFlight<Entry>) -> R) -> R {
        let mut loads = self.loads.lock();
        let was_idle = loads.queued() == 0;
        let result = change(&mut loads);
        // If ids were queued already, a loader will take them.
        if was_idle
            && loads.queued() > 0
            && let Ok(permit) = self.loaders.clone().try_acquire_owned()
        {
            self.spawn_loader(permit);
        }
        result
    }

    /// Apart from [`Self::enqueue`], which every domain compiles again.
    fn spawn_loader(self: &Arc<Self>, permit: OwnedSemaphorePermit) {
        tokio::spawn(self.clone().run_loader(permit));
    }

    async fn run_loader(self: Arc<Self>, permit: OwnedSemaphorePermit) {
        loop {
            let batch = {
                let mut loads = self.loads.lock();
                let batch = loads.take(IDS_PER_LOAD);
                if batch.is_empty() {
                    // Under the lock, or an id could be queued just before the permit is released.
                    return drop(permit);
                }
                batch
            };
            self.load_batch(batch).await;
        }
    }

    async fn load_batch(self: &Arc<Self>, batch: Vec<LoadRequest>) {
        let redis = &self.levels.redis;
        let Some((link, keep)) = redis.link().zip(self.lifetime.in_redis) else {
            return drop(self.load_from_database(&batch).await);
        };
        let redis_batch = RedisBatch::new(redis, link, self.name, self.format);
        let missed = self.load_from_redis(&redis_batch, batch).await;
        let copies = self.load_from_database(&missed).await;
        let fill = |(request, copy): (&LoadRequest, Option<RedisEntry>)| {
            let keep = if copy.as_ref().is_some_and(|copy| copy.version == 0) { NOT_FOUND_TTL } else { keep };
            redis_batch.fill_and_unlock(request.id, copy, keep)
        };
        join_all(missed.iter().zip(copies).map(fill)).await;
    }

    /// Completes the loads that Redis can answer, and returns those that this process must make.
    async fn load_from_redis(
        self: &Arc<Self>,
        redis_batch: &RedisBatch<'_>,
        batch: Vec<LoadRequest>,
    ) -> Vec<LoadRequest> {
        let now = self.levels.now();
        let found = join_all(batch.iter().map(|request| redis_batch.read_or_lock(*request, now))).await;
        let mut missed = Vec::new();
        let mut locked = Vec::new();
        for (request, found) in batch.into_iter().zip(found) {
            match found {
                RedisLookup::Copy(copy) if let Some(value) = (self.decode)(&copy.json) => {
                    self.redis_hits.inc();
                    self.complete_load(request, value, &copy);
                }
                RedisLookup::Locked if request.waits < MAX_LOCK_WAITS => locked.push(request.id),
                _ => missed.push(request),
            }
        }
        if !locked.is_empty() {
            self.retry_after_lock_wait(locked);
        }
        missed
    }

    fn retry_after_lock_wait(self: &Arc<Self>, ids: Vec<i64>) {
        let entities = self.clone();
        tokio::spawn(async move {
            tokio::time::sleep(LOCK_WAIT).await;
            entities.enqueue(|loads| ids.into_iter().for_each(|id| loads.requeue_after_wait(id)));
        });
    }

    /// Completes every load, and returns for each a copy for Redis, unless the query failed.
    async fn load_from_database(&self, batch: &[LoadRequest]) -> Vec<Option<RedisEntry>> {
        if batch.is_empty() {
            return Vec::new();
        }
        self.queries.inc();
        self.database_rows.inc_by(batch.len() as u64);
        let ids = batch.iter().map(|request| request.id).collect();
        let mut rows = catch_panic((self.load)(&self.levels.db, ids)).await;
        let now_ms = self.levels.now().as_millis();
        let complete = |request: &LoadRequest| {
            let rows = rows.as_mut().map_err(|error| self.loads.lock().fail(request.id, error)).ok()?;
            let (version, json, value) = match rows.remove(&request.id) {
                Some(row) => (row.version, row.json, Some(row.value)),
                None => (0, b"null".to_vec(), None),
            };
            let fresh_until = Timestamp::from_millis(now_ms + jittered_ms(self.lifetime.fresh));
            let copy = RedisEntry { version, fresh_until, json };
            self.complete_load(*request, value, &copy);
            Some(copy)
        };
        batch.iter().map(complete).collect()
    }

    fn complete_load(&self, asked: LoadRequest, value: Option<Weighed>, copy: &RedisEntry) {
        let keep =
            if value.is_some() { self.lifetime.in_process } else { NOT_FOUND_TTL.min(self.lifetime.fresh) };
        let bytes = value.as_ref().map_or(0, |weighed| u32::try_from(weighed.bytes).unwrap_or(u32::MAX));
        let value = value.map(|weighed| weighed.value);
        let kept_until = self.levels.now() + levels::shortened(keep);
        let fresh_until = copy.fresh_until.min(kept_until - keep / REFRESH_AHEAD_DIVISOR);
        let entry = Entry { value, version: copy.version, fresh_until, kept_until, bytes };
        let mut loads = self.loads.lock();
        if loads.complete(asked, entry.version, &entry) {
            self.levels.local.insert((self.number, asked.id), entry);
        }
    }
}

async fn load_rows<T: Cacheable>(db: &Database, ids: Vec<i64>) -> Result<HashMap<i64, Loaded>> {
    let ids: Vec<T::Id> = ids.into_iter().map(Id::new).collect();
    let loaded = |value: T| {
        let json = serde_json::to_vec(&value).map_err(Error::internal)?;
        Ok((value.id().get(), Loaded { version: value.version(), value: erase(value, &json), json }))
    };
    T::load(db, &ids).await?.into_iter().map(loaded).collect()
}

fn erase<T: Cacheable>(value: T, json: &[u8]) -> Weighed {
    let bytes = SHARING_BYTES + size_of::<Cached<T>>() + value.heap_bytes(json.len());
    Weighed { value: Arc::new(Cached::new(value)), bytes }
}
