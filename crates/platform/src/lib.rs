//! The machinery under every domain. It knows none of them.

// For the derives, which name this crate.
extern crate self as jishi_platform;

pub mod audit;
pub mod batcher;
pub mod bulk;
pub mod cache;
pub mod checkpoint;
mod commands;
pub mod compression;
pub mod counters;
pub mod db;
pub mod documents;
pub mod errors;
pub mod fair;
pub mod idempotency;
mod ids;
pub mod jobs;
mod lifecycle;
pub mod limits;
pub mod maintenance;
pub mod metrics;
pub mod outbound;
pub mod outbox;
pub mod read_mostly;
pub mod reconcile;
pub mod redis;
pub mod request;
mod requester;
pub mod schema;
pub mod secrets;
mod settings;
pub mod stream;
pub mod tasks;
pub mod throttle;
pub mod traffic;
pub mod workers;
mod write;

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::Clock;

use crate::bulk::ServingMark;
use crate::cache::Caches;
use crate::db::{Database, Migration};
pub use crate::ids::Ids;
use crate::limits::RateLimiter;
use crate::metrics::Metrics;
use crate::redis::Redis;
pub use crate::settings::{Bounds, Settings};
use crate::tasks::Tasks;
pub use crate::write::{Eviction, Write};

pub const MIGRATION: Migration = migration!("0001_platform");
pub const AUDIT_BY_TARGET: Migration = migration!("0006_audit_by_target");
pub const CHECKPOINTS: Migration = migration!("0011_checkpoints");
pub const IDEMPOTENCY: Migration = migration!("0014_idempotency");
pub const FAILED_EVENTS: Migration = migration!("0015_failed_events");
pub const AUDIT_FILTERS: Migration = migration!("0040_audit_filters");
pub const JOB_RERUNS: Migration = migration!("0042_job_reruns");

/// One process's handle on everything shared. Cheap to clone.
#[derive(Clone)]
pub struct Platform(Arc<PlatformInner>);

pub struct PlatformInner {
    pub clock: Clock,
    pub db: Database,
    pub redis: Redis,
    pub ids: Ids,
    pub caches: Caches,
    pub limits: RateLimiter,
    pub metrics: Metrics,
    pub tasks: Tasks,
    pub bounds: Bounds,
    audit_retention: Duration,
    subscribers: outbox::Subscribers,
    serving_mark: ServingMark,
}

impl Deref for Platform {
    type Target = PlatformInner;

    fn deref(&self) -> &PlatformInner {
        &self.0
    }
}
