//! A limit for calls so cheap that counting them in the database would cost more. Each instance counts alone.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use jishi_kernel::{Error, Result};

use crate::Platform;
use crate::tasks::PeriodicTask;

pub struct Throttle {
    what: &'static str,
    buckets: Option<Buckets>,
}

#[derive(Clone)]
struct Buckets(Arc<DefaultKeyedRateLimiter<i64>>);

impl Throttle {
    /// `what` completes "too many …".
    pub fn new(platform: &Platform, what: &'static str, burst: NonZeroU32, per_minute: NonZeroU32) -> Self {
        let quota = Quota::per_minute(per_minute).allow_burst(burst);
        let buckets = platform.limits.is_enabled.then(|| Buckets(Arc::new(RateLimiter::keyed(quota))));
        if let Some(buckets) = &buckets {
            platform.tasks.spawn_periodic(buckets.clone());
        }
        Self { what, buckets }
    }

    pub fn take(&self, id: i64) -> Result<()> {
        self.take_many(id, 1)
    }

    /// `count` must be within the burst.
    pub fn take_many(&self, id: i64, count: u32) -> Result<()> {
        let Some(Buckets(buckets)) = &self.buckets else { return Ok(()) };
        let Some(count) = NonZeroU32::new(count) else { return Ok(()) };
        buckets.check_key_n(&id, count).map_err(Error::internal)?.map_err(|empty| Error::RateLimited {
            what: self.what,
            retry_after_seconds: empty.wait_time_from(buckets.clock().now()).as_secs() as i64 + 1,
        })
    }
}

impl PeriodicTask for Buckets {
    const NAME: &'static str = "forgetting full buckets";
    const PAUSE: Duration = Duration::from_secs(30);

    async fn step(&mut self) -> Result<()> {
        self.0.retain_recent();
        self.0.shrink_to_fit();
        Ok(())
    }
}
