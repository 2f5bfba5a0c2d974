//! Rates for all requests and for each class, which instances share through Redis.
//!
//! An instance accepts or refuses a request without a call. Ten times a second it reports to Redis how many it has
//! accepted, and reads how many tokens are left.

mod bucket;

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use jishi_kernel::{Error, Result};
use parking_lot::Mutex;
use redis::Script;

use self::bucket::TokenBucket;
use crate::Platform;
use crate::redis::jittered_ms;
use crate::tasks::PeriodicTask;

const REDIS_KEY_TTL: Duration = Duration::from_secs(10);

static REPORT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("report.lua")));

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RateClass {
    Read,
    Write,
    Administration,
}

/// Requests a second. `None` is no limit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rates {
    pub all: Option<u32>,
    pub reads: Option<u32>,
    pub writes: Option<u32>,
    pub administration: Option<u32>,
}

struct ClassLimit {
    /// `None` is every class.
    class: Option<RateClass>,
    /// Its field in Redis. It also completes "too many …".
    name: &'static str,
    bucket: TokenBucket,
}

type SharedLimits = Arc<Mutex<Vec<ClassLimit>>>;

pub struct TrafficLimiter(Option<SharedLimits>);

impl TrafficLimiter {
    pub fn start(platform: &Platform, rates: Rates) -> Self {
        let all = [
            (Some(RateClass::Read), "reads", rates.reads),
            (Some(RateClass::Write), "writes", rates.writes),
            (Some(RateClass::Administration), "administrative requests", rates.administration),
            (None, "requests", rates.all),
        ];
        let limit = |(class, name, rate): (_, _, Option<u32>)| {
            Some(ClassLimit { class, name, bucket: TokenBucket::full(rate?, Instant::now()) })
        };
        let limits: Vec<_> = all.into_iter().filter_map(limit).collect();
        if limits.is_empty() || !platform.limits.is_enabled {
            return Self(None);
        }
        let limits = Arc::new(Mutex::new(limits));
        platform.tasks.spawn_periodic(Reporter { platform: platform.clone(), limits: limits.clone() });
        Self(Some(limits))
    }

    /// Takes a token for the class and one for the whole, or neither.
    pub fn try_acquire(&self, class: RateClass) -> Result<()> {
        let Some(limits) = &self.0 else { return Ok(()) };
        let mut limits = limits.lock();
        let now = Instant::now();
        let applies = |limit: &&mut ClassLimit| limit.class.is_none_or(|own| own == class);
        for limit in limits.iter_mut().filter(applies) {
            if !limit.bucket.has_token(now) {
                return Err(Error::RateLimited { what: limit.name, retry_after_seconds: 1 });
            }
        }
        for limit in limits.iter_mut().filter(applies) {
            limit.bucket.take();
        }
        Ok(())
    }
}

struct Reporter {
    platform: Platform,
    limits: SharedLimits,
}

impl PeriodicTask for Reporter {
    const NAME: &'static str = "sharing rate limits";
    const PAUSE: Duration = Duration::from_millis(100);

    async fn step(&mut self) -> Result<()> {
        let redis = &self.platform.redis;
        let mut script = REPORT.key(redis.key("traffic:buckets", 0));
        script
            .key(redis.key("traffic:instances", 0))
            .arg(self.platform.ids.worker())
            .arg(jittered_ms(REDIS_KEY_TTL));
        // The counts are reset also without Redis, so that requests during an outage are not charged after it.
        for limit in self.limits.lock().iter_mut() {
            script.arg(limit.name).arg(limit.bucket.report().as_micros() as u64);
        }
        let Some(link) = redis.link() else { return Ok(()) };
        let (instance_count, refills_us): (u32, Vec<u64>) = link.run(&script).await?;
        for (limit, refill_us) in self.limits.lock().iter_mut().zip(refills_us) {
            limit.bucket.sync(Duration::from_micros(refill_us), instance_count, Instant::now());
        }
        Ok(())
    }
}
