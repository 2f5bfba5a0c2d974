//! Each key's quota and breaker, which every instance keeps for itself.

use std::num::NonZeroU32;
use std::sync::Arc;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use jishi_kernel::{Clock, Error, KeyId, Result, Timestamp};
use jishi_platform::request::{self, Who};
use parking_lot::Mutex;

use super::breaker::Breaker;
use super::{Keys, ServiceKey};

pub(super) struct Turnstile {
    key_id: KeyId,
    /// Of the key. An edit starts both afresh.
    version: i64,
    quota: Option<DefaultDirectRateLimiter>,
    breaker: Mutex<Breaker>,
    clock: Clock,
}

/// A call that was let in, and whose outcome the breaker wants to hear.
pub struct Admission {
    turnstile: Arc<Turnstile>,
    is_probe: bool,
}

impl Admission {
    /// A refusal that a sound caller meets in the course of business, such as "sold out", is no failure.
    pub fn conclude(self, has_failed: bool) {
        let Turnstile { key_id, breaker, clock, .. } = &*self.turnstile;
        if breaker.lock().record(self.is_probe, has_failed, clock.now()) {
            tracing::warn!(%key_id, "most calls with this service key fail; it is cut off until one succeeds");
        }
    }
}

impl Keys {
    /// `None` unless the token is a good key and limits are on. A guessed key must not trip the real one's breaker.
    pub async fn admit(&self, token: &str) -> Result<Option<Admission>> {
        let Some(stored) = self.verify(token).await?.filter(|_| self.platform.limits.are_on) else {
            return Ok(None);
        };
        request::set_caller(Who::Service(stored.key.id));
        let (turnstile, now) = (self.turnstile(&stored.key), self.platform.clock.now());
        let refuse = |why, what, retry_after_seconds| {
            let labels = [("key_id", &*stored.key.id.to_string()), ("why", why)];
            self.platform
                .metrics
                .counter("service_refusals", "Calls refused by a key's quota or breaker", &labels)
                .inc();
            Error::RateLimited { what, retry_after_seconds }
        };
        if turnstile.quota.as_ref().is_some_and(|quota| quota.check().is_err()) {
            return Err(refuse("quota", "calls with this key", 1));
        }
        let admitted = turnstile.breaker.lock().admit(now);
        let wait = |until: Timestamp| (until.as_millis() - now.as_millis() + 999) / 1000;
        let is_probe =
            admitted.map_err(|until| refuse("breaker", "failed calls with this key", wait(until)))?;
        Ok(Some(Admission { turnstile, is_probe }))
    }

    fn turnstile(&self, key: &ServiceKey) -> Arc<Turnstile> {
        if let Some(known) = self.turnstiles.read().get(&key.id).filter(|known| known.version >= key.version)
        {
            return known.clone();
        }
        let (rate, clock) =
            (key.calls_per_second.and_then(|rate| NonZeroU32::new(rate as u32)), self.platform.clock.clone());
        let quota = rate.map(|rate| RateLimiter::direct(Quota::per_second(rate)));
        let new = Arc::new(Turnstile {
            key_id: key.id,
            version: key.version,
            quota,
            breaker: Breaker::closed(clock.now()).into(),
            clock,
        });
        let mut turnstiles = self.turnstiles.write();
        let kept = turnstiles.entry(key.id).or_insert_with(|| new.clone());
        if kept.version < key.version {
            *kept = new;
        }
        kept.clone()
    }
}
