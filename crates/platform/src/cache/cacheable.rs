//! What a domain implements to cache an entity, and what it gets back.

use std::ops::Deref;
use std::sync::OnceLock;
use std::time::Duration;

use bytes::Bytes;
use jishi_kernel::{Error, Id, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::db::Database;

/// How many different replies one value can keep ready.
pub(super) const AUDIENCES: usize = 2;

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
    pub(super) fn new(value: T) -> Self {
        Self { value, replies: Default::default() }
    }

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
