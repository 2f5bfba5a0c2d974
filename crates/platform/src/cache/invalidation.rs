//! "Anything older than this version is outdated." Safe to repeat, late and in any order.

use std::borrow::Cow;
use std::sync::atomic::Ordering;

use jishi_kernel::Id;
use redis::RedisResult;

use super::{Cacheable, Caches, Memoized, shared};
use crate::redis::{Link, is_refusal};

#[derive(Clone, Debug, PartialEq)]
pub struct Invalidation {
    pub(super) cache: Cow<'static, str>,
    pub(super) id: i64,
    pub(super) version: i64,
}

impl Invalidation {
    /// For a value as it is after a write.
    pub fn of<T: Cacheable>(value: &T) -> Self {
        Self { cache: T::NAME.into(), id: value.id().get(), version: value.version() }
    }

    /// For a result that a write has outdated. It has no version, and Redis no copy.
    pub fn of_memo<T: Memoized>(id: i64) -> Self {
        Self { cache: T::NAME.into(), id, version: 0 }
    }

    /// Lines of `CACHE ID VERSION`: the form in the outbox and in a broadcast.
    pub(crate) fn encode(list: &[Self]) -> String {
        list.iter().map(|Self { cache, id, version }| format!("{cache} {id} {version}\n")).collect()
    }

    pub(crate) fn decode(text: &str) -> impl Iterator<Item = Self> {
        text.lines().filter_map(|line| {
            let mut words = line.split(' ');
            let cache = words.next()?.to_owned().into();
            Some(Self { cache, id: words.next()?.parse().ok()?, version: words.next()?.parse().ok()? })
        })
    }
}

impl Caches {
    /// For the instance that made a write: evicts here and in Redis, and tells the others. `event_id` is of that write.
    pub(crate) async fn announce(&self, event_id: i64, invalidations: &[Invalidation]) {
        self.last_write.store(event_id, Ordering::Release);
        if invalidations.is_empty() {
            return;
        }
        tokio::join!(self.levels.redis.store_witness(event_id), self.evict(invalidations));
        let redis = &self.levels.redis;
        let Some(link) = redis.link().filter(|_| redis.has_channel()) else { return };
        // A lost broadcast is made good from the outbox.
        if let Err(error) = self.broadcast(&link, invalidations).await
            && is_refusal(&error)
        {
            redis.do_without_channel(&error);
        }
    }

    pub(super) async fn broadcast(&self, link: &Link, invalidations: &[Invalidation]) -> RedisResult<()> {
        link.try_query(redis::cmd("PUBLISH").arg(self.channel()).arg(Invalidation::encode(invalidations)))
            .await
    }

    /// Redis first, or this process could refill from the old copy there.
    pub(super) async fn evict(&self, invalidations: &[Invalidation]) {
        if let Some(link) = self.levels.redis.link() {
            shared::write_tombstones(&self.levels.redis, &link, invalidations).await;
        }
        invalidations.iter().for_each(|invalidation| self.evict_locally(invalidation));
    }

    pub(super) fn evict_locally(&self, Invalidation { cache, id, version }: &Invalidation) {
        if let Some(shelf) = self.shelves.read().get(&**cache) {
            shelf.invalidate(*id, *version);
        } else if let Some(drawer) = self.drawers.read().get(&**cache) {
            drawer.invalidate(*id);
        }
    }

    /// Drops all that this process holds or is loading. For a database that went back in time, where a higher
    /// version is no longer a newer one.
    pub(crate) fn clear(&self) {
        let shelves = self.shelves.read();
        shelves.values().for_each(|shelf| shelf.outdate_loads());
        self.levels.local.invalidate_all();
        for shelf in shelves.values() {
            shelf.invalidations.fetch_add(1, Ordering::Release);
        }
    }

    pub(super) fn channel(&self) -> String {
        self.levels.redis.key("platform:invalidations", 0)
    }
}
