//! Each key's quota and circuit breaker, which every instance keeps for itself.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use jishi_kernel::{Clock, Error, KeyId, Result};
use jishi_platform::Platform;
use parking_lot::{Mutex, RwLock};

use super::breaker::CircuitBreaker;
use super::model::ServiceKey;

struct KeyLimiter {
    key_id: KeyId,
    /// An edit of the key resets its quota and its breaker.
    key_version: i64,
    quota: Option<DefaultDirectRateLimiter>,
    breaker: Mutex<CircuitBreaker>,
    clock: Clock,
}

/// A call that was let in. Its outcome must be recorded for the breaker.
pub struct CallPermit {
    limiter: Arc<KeyLimiter>,
    is_probe: bool,
}

impl CallPermit {
    /// A refusal that a correct caller can meet, such as "sold out", is not a failure.
    pub fn record_outcome(self, has_failed: bool) {
        let KeyLimiter { key_id, breaker, clock, .. } = &*self.limiter;
        if breaker.lock().record(self.is_probe, has_failed, clock.now()) {
            tracing::warn!(%key_id, "most calls with this service key fail; it is cut off until one succeeds");
        }
    }
}

#[derive(Default)]
pub(super) struct KeyLimiters(RwLock<HashMap<KeyId, Arc<KeyLimiter>>>);

impl KeyLimiters {
    pub(super) fn acquire(&self, platform: &Platform, key: &ServiceKey) -> Result<CallPermit> {
        let limiter = self.limiter_of(key, &platform.clock);
        let now = platform.clock.now();
        let refuse = |why, what, retry_after_seconds| {
            let labels = [("key_id", &*key.id.to_string()), ("why", why)];
            platform
                .metrics
                .counter("service_refusals", "Calls refused by a key's quota or breaker", &labels)
                .inc();
            Error::RateLimited { what, retry_after_seconds }
        };
        if limiter.quota.as_ref().is_some_and(|quota| quota.check().is_err()) {
            return Err(refuse("quota", "calls with this key", 1));
        }
        let acquired = limiter.breaker.lock().try_acquire(now);
        let is_probe = acquired.map_err(|until| {
            let wait_seconds = (until.as_millis() - now.as_millis() + 999) / 1000;
            refuse("breaker", "failed calls with this key", wait_seconds)
        })?;
        Ok(CallPermit { limiter, is_probe })
    }

    fn limiter_of(&self, key: &ServiceKey, clock: &Clock) -> Arc<KeyLimiter> {
        if let Some(known) = self.0.read().get(&key.id).filter(|known| known.key_version >= key.version) {
            return known.clone();
        }
        let rate = key.calls_per_second.and_then(|rate| NonZeroU32::new(rate as u32));
        let new = Arc::new(KeyLimiter {
            key_id: key.id,
            key_version: key.version,
            quota: rate.map(|rate| RateLimiter::direct(Quota::per_second(rate))),
            breaker: CircuitBreaker::closed(clock.now()).into(),
            clock: clock.clone(),
        });
        let mut limiters = self.0.write();
        let kept = limiters.entry(key.id).or_insert_with(|| new.clone());
        if kept.key_version < key.version {
            *kept = new;
        }
        kept.clone()
    }
}
