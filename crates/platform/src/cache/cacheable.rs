//! What a domain implements to cache an entity, and what it gets back.

use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use bytes::Bytes;
use jishi_kernel::{Id, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::db::Database;

/// How many different replies one value can keep ready.
const AUDIENCES: usize = 2;
/// A reply doubles the memory of a value and saves about 2 µs a read, so only a value that is read often keeps one.
const RENDERINGS_UNTIL_KEPT: u32 = 8;
/// The reference counts of an `Arc`.
pub(super) const SHARING_BYTES: usize = 16;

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

    /// The memory that its strings and collections hold. The default errs on the high side.
    fn heap_bytes(&self, json_bytes: usize) -> usize {
        2 * json_bytes
    }
}

#[derive(Clone, Copy)]
pub struct Lifetime {
    /// After this an entry is still served, while one task refreshes it.
    pub fresh: Duration,
    /// The longest that this process serves what it has loaded.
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
///
/// The order is fixed, so that what every read needs shares a cache line with the reference count.
#[repr(C)]
pub struct Cached<T> {
    last_period: AtomicU32,
    renderings: AtomicU32,
    /// Each is a stamp followed by JSON, in one block, so that a read waits for memory only once.
    replies: [OnceLock<Box<[u8]>>; AUDIENCES],
    value: T,
}

impl<T> Cached<T> {
    pub(super) fn new(value: T) -> Self {
        Self {
            value,
            replies: Default::default(),
            renderings: AtomicU32::new(0),
            last_period: AtomicU32::new(0),
        }
    }

    /// True unless the last call for this copy named the same `period`, which must not be 0. It spares the readers of a
    /// value work that needs doing only once in a period.
    pub fn is_first_use_in(&self, period: u32) -> bool {
        // Read first, since a write would make the cores compete for a hot value.
        self.last_period.load(Ordering::Relaxed) != period
            && self.last_period.swap(period, Ordering::Relaxed) != period
    }

    pub(super) fn ready_reply(&self, audience: usize, stamp: u64) -> Option<Bytes> {
        self.replies[audience].get()?.strip_prefix(&stamp.to_ne_bytes()).map(Bytes::copy_from_slice)
    }

    /// Returns the memory that this takes, or `None` if it is not kept, as when the audience has a reply already.
    pub(super) fn keep_reply(&self, audience: usize, stamp: u64, json: &[u8]) -> Option<usize> {
        if self.renderings.fetch_add(1, Ordering::Relaxed) < RENDERINGS_UNTIL_KEPT - 1 {
            return None;
        }
        self.replies[audience].set([&stamp.to_ne_bytes(), json].concat().into()).ok()?;
        Some(size_of_val(&stamp) + json.len())
    }
}

impl<T> Deref for Cached<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_use_is_the_first_once_in_each_period() {
        let cached = Cached::new(());
        assert_eq!([7, 7, 8, 8].map(|period| cached.is_first_use_in(period)), [true, false, true, false]);
    }

    #[test]
    fn a_reply_is_kept_from_the_eighth_rendering() {
        let cached = Cached::new(());
        let json = Bytes::from_static(b"{}");
        for _ in 1..8 {
            assert_eq!(cached.keep_reply(0, 7, &json), None);
        }
        assert_eq!(cached.ready_reply(0, 7), None);
        assert!(cached.keep_reply(0, 7, &json).is_some());
        assert_eq!(cached.ready_reply(0, 7), Some(json));
        assert_eq!([cached.ready_reply(0, 8), cached.ready_reply(1, 7)], [None, None]);
    }
}
