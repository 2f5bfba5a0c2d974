//! The registry of all caches in this process, and the eviction from them.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use jishi_kernel::Clock;
use parking_lot::RwLock;
use redis::RedisResult;

use super::cacheable::Cacheable;
use super::entity_cache::{Cache, EntityCache};
use super::invalidation::Invalidation;
use super::levels::Levels;
use super::local_level::{LocalLevel, Sweeper};
use super::memo::{Memo, MemoCache, Memoized};
use super::redis_level;
use super::sources::{ChangeLog, Sources};
use crate::db::Database;
use crate::metrics::Metrics;
use crate::redis::{Link, Redis, is_refusal};

/// More than all instances commit before this one reads them from the outbox.
const REMEMBERED_WRITES: usize = 4096;

pub struct Caches {
    levels: Levels,
    metrics: Metrics,
    entity_caches: RwLock<HashMap<&'static str, Arc<EntityCache>>>,
    memo_caches: RwLock<HashMap<&'static str, Arc<MemoCache>>>,
    changes: Arc<ChangeLog>,
    /// The id of the outbox row of this instance's last write, or 0.
    pub(super) last_write: AtomicI64,
    /// The outbox rows of recent writes whose invalidations have been applied here and in Redis.
    evicted_writes: quick_cache::sync::Cache<i64, ()>,
}

impl Caches {
    pub(crate) fn new(
        max_bytes: u64,
        db: &Database,
        redis: &Redis,
        clock: &Clock,
        metrics: &Metrics,
    ) -> Self {
        let local = LocalLevel::new(max_bytes, clock);
        let weighed = local.clone();
        metrics
            .sample("cache_bytes", "The size of the in-process cache", &[], move || weighed.bytes() as i64);
        let levels = Levels { local, redis: redis.clone(), db: db.clone(), clock: clock.clone() };
        Self {
            levels,
            metrics: metrics.clone(),
            entity_caches: RwLock::default(),
            memo_caches: RwLock::default(),
            changes: ChangeLog::new(),
            last_write: 0.into(),
            evicted_writes: quick_cache::sync::Cache::new(REMEMBERED_WRITES),
        }
    }

    pub fn of<T: Cacheable>(&self) -> Cache<T> {
        let mut entity_caches = self.entity_caches.write();
        let number = entity_caches.len();
        let new = || Arc::new(EntityCache::new::<T>(number, self.levels.clone(), &self.metrics));
        Cache { entities: entity_caches.entry(T::NAME).or_insert_with(new).clone(), value_type: PhantomData }
    }

    pub fn memo<T: Memoized>(&self) -> Memo<T> {
        let mut memo_caches = self.memo_caches.write();
        // Counted down, so that it never equals the number of an entity cache.
        let number = usize::MAX - memo_caches.len();
        let new = || Arc::new(MemoCache::new(T::NAME, number, self.levels.clone(), &self.metrics));
        Memo { results: memo_caches.entry(T::NAME).or_insert_with(new).clone(), value_type: PhantomData }
    }

    /// For a memo that is made from other entries, or from a list that writes invalidate by name.
    pub fn sources(&self) -> Sources {
        Sources::new(self.changes.clone())
    }

    /// For the instance that made a write: evicts here and in Redis, and tells the others. `row_id` is its outbox row.
    pub(crate) async fn announce(&self, row_id: i64, invalidations: &[Invalidation]) {
        self.last_write.store(row_id, Ordering::Release);
        if invalidations.is_empty() {
            return;
        }
        let redis = &self.levels.redis;
        let (_, has_reached_all_levels) =
            tokio::join!(redis.store_witness(row_id), self.evict(invalidations));
        // What is left undone here, every instance repeats from the outbox.
        if !has_reached_all_levels {
            return;
        }
        self.evicted_writes.insert(row_id, ());
        let Some(link) = redis.link().filter(|_| redis.has_channel()) else { return };
        let message = format!("{row_id}\n{}", Invalidation::encode(invalidations));
        if let Err(error) = self.broadcast(&link, &message).await
            && is_refusal(&error)
        {
            redis.disable_channel(&error);
        }
    }

    /// Applies the invalidations in rows of the outbox, each with its id, unless they were announced.
    pub(super) async fn catch_up(&self, rows: &[(i64, String)]) {
        let missed = rows.iter().filter(|(row_id, _)| self.evicted_writes.remove(row_id).is_none());
        let invalidations = Vec::from_iter(missed.flat_map(|(_, list)| Invalidation::decode(list)));
        self.evict(&invalidations).await;
    }

    pub(super) async fn broadcast(&self, link: &Link, message: &str) -> RedisResult<()> {
        link.try_query(redis::cmd("PUBLISH").arg(self.channel()).arg(message)).await
    }

    /// Applies what [`Self::announce`] has broadcast. Its sender has already evicted from Redis.
    pub(super) fn receive_broadcast(&self, message: &str) {
        let Some((row_id, list)) = message.split_once('\n') else { return };
        let Ok(row_id) = row_id.parse() else { return };
        Invalidation::decode(list).for_each(|invalidation| self.evict_locally(&invalidation));
        self.evicted_writes.insert(row_id, ());
    }

    /// Redis first, or this process could refill from the old copy there. Returns false if Redis may still have one.
    async fn evict(&self, invalidations: &[Invalidation]) -> bool {
        let redis = &self.levels.redis;
        let has_reached_all_levels = match redis.link() {
            Some(link) => redis_level::evict(redis, &link, invalidations).await,
            None => redis.servers().is_none(),
        };
        invalidations.iter().for_each(|invalidation| self.evict_locally(invalidation));
        has_reached_all_levels
    }

    fn evict_locally(&self, Invalidation { cache, id, version }: &Invalidation) {
        if let Some(entities) = self.entity_caches.read().get(&**cache) {
            entities.invalidate(*id, *version);
        } else if let Some(results) = self.memo_caches.read().get(&**cache) {
            results.invalidate(*id);
        }
        self.changes.record(cache, *id);
    }

    /// Drops all that this process holds or is loading. For a database that went back in time, where a higher
    /// version is no longer a newer one.
    pub(crate) fn clear(&self) {
        let entity_caches = self.entity_caches.read();
        entity_caches.values().for_each(|entities| entities.outdate_loads());
        self.levels.local.clear();
    }

    pub(super) fn sweeper(&self) -> Sweeper {
        Sweeper(self.levels.local.clone())
    }

    pub(super) fn channel(&self) -> String {
        self.levels.redis.key("platform:invalidations", 0)
    }
}
