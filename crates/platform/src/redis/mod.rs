//! Redis behind a breaker. "Not configured" and "down" are the same to a caller: there is no [`Link`].

mod breaker;
mod link;
mod probe;
mod requirements;
mod servers;
pub(crate) mod witness;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};

pub use self::link::Link;
pub(crate) use self::requirements::is_refusal;
pub use self::servers::{Sentinel, Servers};
use crate::read_mostly::ReadMostly;

/// Leaves room in 64 bytes for the longest key.
const MAX_PREFIX_BYTES: usize = 16;

#[derive(Clone, Debug)]
pub struct RedisSettings {
    pub servers: Option<Servers>,
    pub prefix: Prefix,
}

/// The first part of every key and channel.
#[derive(Clone, Debug)]
pub struct Prefix(String);

impl std::str::FromStr for Prefix {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_plain =
            text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' | b':'));
        if !is_plain || !(1..=MAX_PREFIX_BYTES).contains(&text.len()) {
            return Err(format!("must be 1 to {MAX_PREFIX_BYTES} lower-case letters, digits, _, - or :"));
        }
        Ok(Self(text.to_owned()))
    }
}

#[derive(Clone)]
pub struct Redis(Arc<State>);

struct State {
    settings: RedisSettings,
    link: ReadMostly<Option<Link>>,
    draining_link: ReadMostly<Option<Link>>,
    generation: AtomicI64,
    may_lose_writes: AtomicBool,
    has_joined: AtomicBool,
    is_channel_refused: AtomicBool,
}

fn unbroken(link: &Option<Link>) -> Option<&Link> {
    link.as_ref().filter(|link| !link.is_broken())
}

impl Redis {
    /// The connection, while Redis is trusted.
    pub fn link(&self) -> Option<Link> {
        unbroken(&self.0.link.read()).cloned()
    }

    /// Also a connection to a Redis that answers but is not trusted: a full one is emptied only by its consumers.
    pub fn draining_link(&self) -> Option<Link> {
        self.link().or_else(|| unbroken(&self.0.draining_link.read()).cloned())
    }

    pub fn servers(&self) -> Option<&Servers> {
        self.0.settings.servers.as_ref()
    }

    /// Why there is no link.
    pub fn why_absent(&self) -> String {
        self.servers()
            .map_or("--redis-url is not set".into(), |servers| format!("Redis at {servers} does not answer"))
    }

    /// `prefix:domain:entity:{id}`. The braces put the keys of one id in one cluster slot.
    pub fn key(&self, domain_and_entity: &str, id: impl std::fmt::Display) -> String {
        format!("{}:{domain_and_entity}:{{{id}}}", self.0.settings.prefix.0)
    }

    /// What was written to Redis under an earlier generation is ignored.
    pub fn generation(&self) -> i64 {
        self.0.generation.load(Ordering::Acquire)
    }

    /// Whether this process started by trusting what other instances had left in Redis.
    pub(crate) fn has_joined(&self) -> bool {
        self.0.has_joined.load(Ordering::Relaxed)
    }

    pub(crate) fn warn_unless_durable(&self) {
        if self.0.may_lose_writes.load(Ordering::Relaxed) {
            tracing::warn!(
                "this Redis can lose what was answered 202; if you run queued sales or write points behind, \
                 set `appendonly yes` and `maxmemory-policy noeviction`"
            );
        }
    }

    pub(crate) fn adopt_generation(&self, generation: i64) {
        self.0.generation.fetch_max(generation, Ordering::AcqRel);
    }
}

/// `duration` plus up to a tenth, in milliseconds, so that keys written together do not expire together.
pub fn jittered_ms(duration: std::time::Duration) -> i64 {
    let ms = duration.as_millis() as i64;
    ms + rand::random_range(0..=ms / 10)
}
