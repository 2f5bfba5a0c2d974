//! The Redis level. An entry is the string `VERSION STAMP FRESH_UNTIL_MS JSON`; a tombstone is `VERSION`.
//!
//! A failure here is never the reader's: it counts as a miss, and the link reports it.

use std::sync::LazyLock;
use std::time::Duration;

use futures_util::future::join_all;
use jishi_kernel::Timestamp;
use redis::{Script, Value};

use super::Invalidation;
use super::flights::Wanted;
use crate::redis::{Link, Redis, jittered_ms};

const MAX_VALUE_BYTES: usize = 10_000;
const LOCK_FOR: Duration = Duration::from_secs(2);
/// Only the holder of a lock may fill, so a tombstone need only outlive the locks taken before it.
const TOMBSTONE_FOR: Duration = Duration::from_secs(30);

static READ_OR_LOCK: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("read_or_lock.lua")));
static FILL: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("fill.lua")));
static BURY: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("bury.lua")));

pub(super) struct Snapshot {
    pub version: i64,
    pub fresh_until: Timestamp,
    pub json: Vec<u8>,
}

pub(super) enum Found {
    Copy(Snapshot),
    /// Another process is loading it.
    Locked,
    Nothing,
}

/// One batch's dealings with Redis.
pub(super) struct Shared<'a> {
    redis: &'a Redis,
    link: Link,
    name: &'static str,
    /// The generation and format, as they were before the database was read.
    stamp: String,
    lock_owner: u64,
}

impl<'a> Shared<'a> {
    pub fn new(redis: &'a Redis, link: Link, name: &'static str, format: u32) -> Self {
        Self {
            redis,
            link,
            name,
            stamp: format!("{}.{format}", redis.generation()),
            lock_owner: rand::random(),
        }
    }

    pub async fn read_or_lock(&self, wanted: Wanted, now: Timestamp) -> Found {
        let fresh_at_ms = if wanted.must_be_fresh { now.as_millis() } else { 0 };
        let mut script = self.invoke(&READ_OR_LOCK, wanted.id);
        script.arg(&self.stamp).arg(wanted.floor).arg(fresh_at_ms).arg(LOCK_FOR.as_millis() as u64);
        match self.link.run(&script).await {
            Ok(Value::BulkString(entry)) => parse(&entry).map_or(Found::Nothing, Found::Copy),
            Ok(Value::Int(0)) => Found::Locked,
            _ => Found::Nothing,
        }
    }

    pub async fn fill_and_unlock(&self, id: i64, copy: Option<Snapshot>, keep: Duration) {
        let mut script = self.invoke(&FILL, id);
        if let Some(Snapshot { version, fresh_until, json }) =
            copy.filter(|copy| copy.json.len() <= MAX_VALUE_BYTES)
        {
            let head = format!("{version} {} {} ", self.stamp, fresh_until.as_millis());
            script.arg(version).arg([head.as_bytes(), &json].concat()).arg(jittered_ms(keep));
        }
        let _ = self.link.run::<()>(&script).await;
    }

    fn invoke(&self, script: &'static Script, id: i64) -> redis::ScriptInvocation<'static> {
        let key = self.redis.key(self.name, id);
        let mut invocation = script.key(&key);
        invocation.key(key + ":lock").arg(self.lock_owner);
        invocation
    }
}

fn parse(entry: &[u8]) -> Option<Snapshot> {
    let mut parts = entry.splitn(4, |byte| *byte == b' ');
    let number = |part: &[u8]| str::from_utf8(part).ok()?.parse::<i64>().ok();
    let version = number(parts.next()?)?;
    let fresh_until = Timestamp::from_millis(number(parts.nth(1)?)?);
    Some(Snapshot { version, fresh_until, json: parts.next()?.to_vec() })
}

/// Replaces older versions with tombstones. Any failure may leave an old version behind, so it ends the link.
pub(super) async fn write_tombstones(redis: &Redis, link: &Link, invalidations: &[Invalidation]) {
    for chunk in invalidations.chunks(512) {
        let versioned = chunk.iter().filter(|invalidation| invalidation.version > 0);
        let outcomes = join_all(versioned.map(|Invalidation { cache, id, version }| async move {
            let mut script = BURY.key(redis.key(cache, id));
            link.run::<()>(script.arg(version).arg(jittered_ms(TOMBSTONE_FOR))).await
        }))
        .await;
        if let Some(error) = outcomes.into_iter().find_map(Result::err) {
            tracing::warn!(%error, "an invalidation failed, so Redis's copies are no longer believed");
            link.end();
            return;
        }
    }
}
