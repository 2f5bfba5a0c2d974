//! What bounds the work under way, for HTTP and gRPC alike: rates, requests at once, and their bodies' bytes.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use jishi_kernel::{Error, Result};
use jishi_platform::Platform;
use jishi_platform::metrics::{Counter, Gauge};
use jishi_platform::traffic::{Class, Rates, Traffic};

#[derive(Clone, Copy)]
pub struct Capacity {
    pub rates: Rates,
    pub requests: i64,
    pub body_bytes: i64,
}

/// A gauge that is also the count that is checked.
pub(crate) struct Bound {
    used: Gauge,
    most: i64,
    refusals: Counter,
    what: &'static str,
}

impl Bound {
    /// `what` is its label, and completes "too many …".
    pub fn new(platform: &Platform, what: &'static str, most: i64) -> Self {
        let (metrics, labels) = (&platform.metrics, [("what", what)]);
        metrics.gauge("load_limit", "The most that an instance takes on at once", &labels).set(most);
        let used = metrics.gauge("load", "What an instance has taken on", &labels);
        Self { used, most, refusals: refusals(platform, what), what }
    }

    pub fn take(&self, amount: i64) -> Result<()> {
        if self.used.inc_by(amount) + amount <= self.most {
            return Ok(());
        }
        self.give_back(amount);
        self.refusals.inc();
        Err(self.refusal())
    }

    pub fn give_back(&self, amount: i64) {
        self.used.dec_by(amount);
    }

    pub fn refusal(&self) -> Error {
        Error::Unavailable(format!("too many {} at once", self.what))
    }
}

fn refusals(platform: &Platform, what: &str) -> Counter {
    platform.metrics.counter(
        "load_refusals",
        "Requests turned away to protect an instance",
        &[("what", what)],
    )
}

pub struct Load {
    traffic: Traffic,
    over_rate: Counter,
    requests: Bound,
    body_bytes: Bound,
}

/// One request's place, until it is dropped.
pub struct Ticket {
    load: Arc<Load>,
    body_bytes: AtomicI64,
}

impl Load {
    pub fn start(platform: &Platform, capacity: Capacity) -> Arc<Self> {
        Arc::new(Self {
            traffic: Traffic::start(platform, capacity.rates),
            over_rate: refusals(platform, "rate"),
            requests: Bound::new(platform, "requests", capacity.requests),
            body_bytes: Bound::new(platform, "body_bytes", capacity.body_bytes),
        })
    }

    pub fn enter(self: &Arc<Self>, class: Class) -> Result<Ticket> {
        self.traffic.admit(class).inspect_err(|_| _ = self.over_rate.inc())?;
        self.requests.take(1).map(|()| Ticket { load: self.clone(), body_bytes: 0.into() })
    }
}

impl Ticket {
    /// Bytes count as they arrive, so that merely announcing a large body takes no room.
    pub fn carry(&self, bytes: usize) -> Result<()> {
        self.load.body_bytes.take(bytes as i64)?;
        self.body_bytes.fetch_add(bytes as i64, Ordering::Relaxed);
        Ok(())
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.load.requests.give_back(1);
        if let bytes @ 1.. = *self.body_bytes.get_mut() {
            self.load.body_bytes.give_back(bytes);
        }
    }
}
