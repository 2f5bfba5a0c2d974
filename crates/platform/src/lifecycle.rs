//! Opening the platform, starting its background work, and closing it.

use std::sync::Arc;

use jishi_kernel::{Clock, Result, boxed};

use crate::bulk::ServingMark;
use crate::cache::Caches;
use crate::db::{Database, Location};
use crate::ids::Ids;
use crate::jobs::Job;
use crate::limits::RateLimiter;
use crate::metrics::Metrics;
use crate::redis::Redis;
use crate::settings::Settings;
use crate::tasks::Tasks;
use crate::{Platform, PlatformInner, audit, cache, idempotency, jobs, limits, metrics, outbox, stream};

#[boxed]
impl Platform {
    /// Connects and migrates. That is all that a command needs; a server then calls [`Self::serve`].
    pub async fn open(settings: Settings, clock: Clock) -> Result<Self> {
        let metrics = Metrics::default();
        let tasks = Tasks::default();
        let db = Database::open_measured(&settings.database, &metrics).await?;
        db.migrate(settings.migrations, &clock).await?;
        let redis = Redis::open(settings.redis, &db, &clock, &metrics, &tasks).await?;
        let ids = Ids::lease(&db, &clock, &tasks).await?;
        let caches = Caches::new(settings.cache_bytes, &db, &redis, &clock, &metrics);
        let limits = RateLimiter::new(
            db.clone(),
            clock.clone(),
            settings.has_rate_limits,
            settings.database.pool.timeout,
        );
        let bounds = settings.bounds;
        let audit_retention = settings.audit_retention;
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
        self.db.start_monitoring(&self.tasks, &self.metrics);
        metrics::watch_process(&self.metrics);
        self.redis.warn_unless_durable();
        cache::keep_coherent(self).await?;
        outbox::keep_numbering(self);
        jobs.extend([
            outbox::pruning(),
            Job::deleting_expired("platform.prune_limits", limits::TABLE),
            idempotency::pruning(),
            audit::pruning(self.audit_retention),
            outbox::retrying_job(),
            stream::pruning(),
        ]);
        jobs::start(self, jobs).await
    }

    /// Finishes the work that was accepted, then closes the database.
    pub async fn close(&self) {
        self.tasks.stop().await;
        if let Err(error) = self.ids.release().await {
            tracing::warn!(%error, "the worker id was not released; its lease will lapse");
        }
        self.db.close().await;
        self.serving_mark.clear();
    }
}
