//! The three levels that all caches share, and an entry of the in-process level.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Clock, Timestamp};

use super::local_level::{Key, LocalLevel};
use crate::db::Database;
use crate::metrics::{Counter, Metrics};
use crate::redis::Redis;

/// How long it is remembered that an id names nothing.
pub(super) const NOT_FOUND_TTL: Duration = Duration::from_secs(5 * 60);

/// A `Cached<T>` of some `T`: all types share one byte budget.
pub(super) type AnyValue = Arc<dyn Any + Send + Sync>;

#[derive(Clone)]
pub(super) struct Entry {
    /// `None` for an id that names nothing; its version is 0.
    pub value: Option<AnyValue>,
    pub version: i64,
    /// A read after this starts a refresh.
    pub fresh_until: Timestamp,
    pub kept_until: Timestamp,
    pub bytes: u32,
}

/// What the caches of all types share.
#[derive(Clone)]
pub(super) struct Levels {
    pub local: LocalLevel,
    pub redis: Redis,
    pub db: Database,
    pub clock: Clock,
}

impl Levels {
    /// Entries are dated and checked by the same clock, so one with no lifetime is never served.
    pub fn now(&self) -> Timestamp {
        self.clock.coarse_now()
    }

    /// While the database is down nothing can change, and nothing can be loaded again, so an expired entry is served too.
    pub fn find(&self, key: Key, now: Timestamp) -> Option<Entry> {
        // No entry is kept longer than this, unless a clock that was ahead has dated it.
        let latest = now + NOT_FOUND_TTL + Clock::MAX_SKEW;
        let is_current = |entry: &Entry| now < entry.kept_until && entry.kept_until <= latest;
        self.local.get(&key).filter(|entry| is_current(entry) || self.db.is_down())
    }
}

/// Less by up to a fifth, so that entries which were loaded together do not lapse together.
pub(super) fn shortened(lifetime: Duration) -> Duration {
    lifetime.mul_f64(rand::random_range(0.8..1.0))
}

pub(super) fn read_counter(metrics: &Metrics, cache: &str, level: &str) -> Counter {
    let help = "Cache lookups, by the level that answered";
    metrics.counter("cache_reads", help, &[("cache", cache), ("level", level)])
}

pub(super) fn query_counter(metrics: &Metrics, cache: &str) -> Counter {
    metrics.counter("cache_queries", "Queries made to fill a cache", &[("cache", cache)])
}
