//! The Redis level. An entry is the string `VERSION STAMP FRESH_UNTIL_MS JSON`.
//!
//! Only the holder of an entry's lock may fill it, and takes the lock before it reads the database. An invalidation
//! deletes the lock with the entry, so a load that began before the write cannot put the old version back.
//!
//! A failure here never reaches the reader: it counts as a miss, and the link reports it.

use std::sync::LazyLock;
use std::time::Duration;

use jishi_kernel::Timestamp;
use redis::{Script, Value};

use super::invalidation::Invalidation;
use super::single_flight::LoadRequest;
use crate::redis::{Link, Redis, jittered_ms};

const MAX_VALUE_BYTES: usize = 10_000;
const LOCK_TTL: Duration = Duration::from_secs(2);
const EVICTIONS_PER_PIPELINE: usize = 1024;

static READ_OR_LOCK: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("read_or_lock.lua")));
static FILL: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("fill.lua")));

pub(super) struct RedisEntry {
    pub version: i64,
    pub fresh_until: Timestamp,
    pub json: Vec<u8>,
}

pub(super) enum RedisLookup {
    Copy(RedisEntry),
    /// Another process is loading it.
    Locked,
    Nothing,
}

/// The calls to Redis for one batch of loads.
pub(super) struct RedisBatch<'a> {
    redis: &'a Redis,
    link: Link,
    name: &'static str,
    /// The generation and format, as they were before the database was read.
    stamp: String,
    lock_owner: u64,
}

impl<'a> RedisBatch<'a> {
    pub fn new(redis: &'a Redis, link: Link, name: &'static str, format: u32) -> Self {
        Self {
            redis,
            link,
            name,
            stamp: format!("{}.{format}", redis.generation()),
            lock_owner: rand::random(),
        }
    }

    pub async fn read_or_lock(&self, request: LoadRequest, now: Timestamp) -> RedisLookup {
        let fresh_at_ms = if request.must_be_fresh { now.as_millis() } else { 0 };
        let mut script = self.invoke(&READ_OR_LOCK, request.id);
        script.arg(&self.stamp).arg(request.min_version).arg(fresh_at_ms).arg(LOCK_TTL.as_millis() as u64);
        match self.link.run(&script).await {
            Ok(Value::BulkString(entry)) => parse(&entry).map_or(RedisLookup::Nothing, RedisLookup::Copy),
            Ok(Value::Int(0)) => RedisLookup::Locked,
            _ => RedisLookup::Nothing,
        }
    }

    pub async fn fill_and_unlock(&self, id: i64, copy: Option<RedisEntry>, keep: Duration) {
        let mut script = self.invoke(&FILL, id);
        if let Some(RedisEntry { version, fresh_until, json }) =
            copy.filter(|copy| copy.json.len() <= MAX_VALUE_BYTES)
        {
            let head = format!("{version} {} {} ", self.stamp, fresh_until.as_millis());
            script.arg([head.as_bytes(), &json].concat()).arg(jittered_ms(keep));
        }
        let _ = self.link.run::<()>(&script).await;
    }

    fn invoke(&self, script: &'static Script, id: i64) -> redis::ScriptInvocation<'static> {
        let mut invocation = script.key(&entry_and_lock(self.redis, self.name, id));
        invocation.arg(self.lock_owner);
        invocation
    }
}

fn entry_and_lock(redis: &Redis, name: &str, id: i64) -> [String; 2] {
    let entry = redis.key(name, id);
    let lock = [&entry, ":lock"].concat();
    [entry, lock]
}

fn parse(entry: &[u8]) -> Option<RedisEntry> {
    let mut parts = entry.splitn(4, |byte| *byte == b' ');
    let number = |part: &[u8]| str::from_utf8(part).ok()?.parse::<i64>().ok();
    let version = number(parts.next()?)?;
    let fresh_until = Timestamp::from_millis(number(parts.nth(1)?)?);
    Some(RedisEntry { version, fresh_until, json: parts.next()?.to_vec() })
}

/// Any failure may leave an old version behind, so it ends the link, and returns false.
pub(super) async fn evict(redis: &Redis, link: &Link, invalidations: &[Invalidation]) -> bool {
    for chunk in invalidations.chunks(EVICTIONS_PER_PIPELINE) {
        let mut deletions = redis::pipe();
        for Invalidation { cache, id, .. } in chunk.iter().filter(|invalidation| invalidation.version > 0) {
            deletions.del(&entry_and_lock(redis, cache, *id));
        }
        if let Err(error) = link.send_all(&deletions).await {
            tracing::warn!(%error, "an invalidation failed, so Redis's copies are no longer believed");
            link.end();
            return false;
        }
    }
    true
}
