//! The machinery under every domain. It knows none of them.

// For the derives, which name this crate.
extern crate self as jishi_platform;

pub mod audit;
pub mod batcher;
pub mod bulk;
pub mod cache;
pub mod checkpoint;
mod commands;
pub mod counters;
pub mod db;
pub mod documents;
pub mod errors;
pub mod fair;
pub mod idempotency;
mod ids;
pub mod jobs;
pub mod limits;
pub mod maintenance;
pub mod metrics;
pub mod outbound;
pub mod outbox;
pub mod reconcile;
pub mod redis;
pub mod request;
pub mod schema;
pub mod secrets;
pub mod stream;
pub mod tasks;
pub mod throttle;
pub mod traffic;
pub mod workers;
mod write;

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Clock, Result};

use crate::bulk::ServingMark;
use crate::cache::Caches;
use crate::db::{Database, DatabaseSettings, Location, Migration};
pub use crate::ids::Ids;
use crate::jobs::Job;
use crate::limits::RateLimiter;
use crate::metrics::Metrics;
use crate::redis::{Redis, RedisSettings};
use crate::tasks::Tasks;
pub use crate::write::Write;

pub const MIGRATION: Migration = migration!("0001_platform");
pub const AUDIT_BY_TARGET: Migration = migration!("0006_audit_by_target");
pub const CHECKPOINTS: Migration = migration!("0011_checkpoints");
pub const IDEMPOTENCY: Migration = migration!("0014_idempotency");
pub const FAILED_EVENTS: Migration = migration!("0015_failed_events");

#[derive(Clone, Debug)]
pub struct Settings {
    pub database: DatabaseSettings,
    /// Those of every domain, in the order in which they apply.
    pub migrations: &'static [Migration],
    pub redis: RedisSettings,
    pub cache_bytes: u64,
    pub audit_retention: Duration,
    pub has_rate_limits: bool,
    pub bounds: Bounds,
}

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// The most writes that wait in one lane of a batcher.
    pub write_queue: usize,
    /// For a call over HTTP.
    pub call_timeout: Duration,
    /// For a batch of events.
    pub broker_timeout: Duration,
}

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

impl Platform {
    /// Connects and migrates. That is all that a command needs; a server then calls [`Self::serve`].
    pub async fn open(settings: Settings, clock: Clock) -> Result<Self> {
        let (metrics, tasks) = (Metrics::default(), Tasks::default());
        let db = Database::open_measured(&settings.database, &metrics).await?;
        db.migrate(settings.migrations, &clock).await?;
        let redis = Redis::open(settings.redis, &db, &clock, &metrics, &tasks).await?;
        let ids = Ids::lease(&db, &clock, &tasks).await?;
        let caches = Caches::new(settings.cache_bytes, &db, &redis, &clock, &metrics);
        let limits = RateLimiter {
            db: db.clone(),
            clock: clock.clone(),
            is_enabled: settings.has_rate_limits,
            // SHIM
            are_on: settings.has_rate_limits,
        };
        let (bounds, audit_retention) = (settings.bounds, settings.audit_retention);
        let serving_mark = ServingMark::new(match &settings.database.location {
            Location::Embedded(folder) => Some(folder),
            Location::MySql(_) => None,
        });
        Ok(Self(Arc::new(PlatformInner {
            clock,
            db,
            redis,
            ids,
            caches,
            limits,
            metrics,
            tasks,
            bounds,
            audit_retention,
            subscribers: outbox::Subscribers::default(),
            serving_mark,
        })))
    }

    /// Starts the background work of a serving instance, with the domains' jobs.
    pub async fn serve(&self, mut jobs: Vec<Job>) -> Result<()> {
        self.serving_mark.set();
        self.db.keep_watch(&self.tasks, &self.metrics);
        metrics::watch_process(&self.metrics);
        self.redis.warn_unless_durable();
        cache::keep_coherent(self).await?;
        outbox::keep_numbering(self);
        jobs.extend([
            outbox::pruning(),
            limits::pruning(),
            idempotency::pruning(),
            audit::pruning(self.audit_retention),
        ]);
        jobs.extend([outbox::retrying_job(), stream::pruning()]);
        jobs::start(self, jobs).await
    }

    /// Finishes the work that was accepted, then lets go of the database.
    pub async fn close(&self) {
        self.tasks.stop().await;
        if let Err(error) = self.ids.release().await {
            tracing::warn!(%error, "the worker id was not released; its lease will lapse");
        }
        self.db.close().await;
        self.serving_mark.clear();
    }
}
