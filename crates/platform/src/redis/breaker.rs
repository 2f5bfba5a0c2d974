//! The circuit breaker. It watches the link, and makes a new one after an outage.
//!
//! A Redis that comes back may hold what was true before writes that it missed. So the generation is raised
//! before it is trusted again, which outdates all of that at once.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use jishi_kernel::{Clock, Error, Result, Timestamp, boxed};
use redis::{ErrorKind, RedisError};

use super::probe::Probe;
use super::servers::ServerInfo;
use super::{Link, Redis, RedisSettings, Servers, State, is_refusal, witness};
use crate::counters::{CACHE_CHECKPOINT, CACHE_GENERATION, REDIS_RUN};
use crate::db::{Database, Transaction};
use crate::metrics::{Dependency, Gauge, Metrics};
use crate::read_mostly::ReadMostly;
use crate::tasks::{PeriodicTask, Tasks};

const OLDEST_VERSION: (u32, u32) = (6, 2);
/// A checkpoint this recent shows that another instance has kept Redis in sync until now.
const MAX_CHECKPOINT_AGE: Duration = Duration::from_secs(10);

#[boxed]
impl Redis {
    /// Makes the next start distrust whatever any Redis holds, because the database has gone back in time.
    pub async fn outdate(db: &Database, clock: &Clock) -> Result<()> {
        db.execute(REDIS_RUN.set(-1, clock.now())).await.map(drop)
    }

    /// Outdates all that Redis holds, once `transaction` has committed and instances have read the result.
    pub(crate) async fn raise_generation(
        &self,
        transaction: &mut Transaction,
        now: Timestamp,
    ) -> Result<i64> {
        // The stored one is behind ours if the database went back in time.
        let highest = CACHE_GENERATION.lock(transaction).await?.max(self.generation());
        // From the clock, so that a new database does not believe what an old one left in Redis.
        let generation = (highest + 1).max(now.as_millis());
        transaction.execute(CACHE_GENERATION.set(generation, now)).await?;
        Ok(generation)
    }

    /// Fails for a setting that cannot work. A server that is merely down is tried again in the background.
    pub(crate) async fn open(
        settings: RedisSettings,
        db: &Database,
        clock: &Clock,
        metrics: &Metrics,
        tasks: &Tasks,
    ) -> Result<Self> {
        let redis = Self(Arc::new(State {
            settings,
            link: ReadMostly::default(),
            draining_link: ReadMostly::default(),
            generation: 0.into(),
            may_lose_writes: false.into(),
            has_joined: false.into(),
            is_channel_refused: false.into(),
        }));
        let Some(servers) = redis.servers().cloned() else { return Ok(redis) };
        let is_up = metrics.gauge("redis_up", "1 while Redis is trusted, 0 while the breaker is open", &[]);
        if servers.sentinel.is_some() {
            tasks.spawn_periodic(SentinelMonitor { redis: redis.clone(), servers: servers.clone() });
        }
        let db = db.clone();
        let clock = clock.clone();
        let calls = metrics.dependency("redis");
        let probe = Probe::default();
        let mut breaker = CircuitBreaker { redis: redis.clone(), servers, db, clock, is_up, calls, probe };
        breaker.connect_at_start().await?;
        tasks.spawn_periodic(breaker);
        Ok(redis)
    }
}

struct CircuitBreaker {
    redis: Redis,
    servers: Servers,
    db: Database,
    clock: Clock,
    is_up: Gauge,
    calls: Dependency,
    /// Of the link that is trusted.
    probe: Probe,
}

impl CircuitBreaker {
    async fn connect_at_start(&mut self) -> Result<()> {
        let servers = &self.servers;
        let unusable = |cause: &dyn std::fmt::Display| {
            Error::Unavailable(format!(
                "cannot use Redis at {servers}: {cause}. Correct --redis-url (JISHI_REDIS_URL)"
            ))
        };
        let fail_or_wait = |error: RedisError| {
            if is_refusal(&error) {
                let grant = self.redis.grant_command();
                return Err(Error::Unavailable(format!(
                    "cannot use Redis at {servers}: {error}. Run {grant}"
                )));
            }
            if matches!(error.kind(), ErrorKind::AuthenticationFailed | ErrorKind::InvalidClientConfig)
                || error.code() == Some("NOAUTH")
            {
                return Err(unusable(&error));
            }
            tracing::warn!(
                "cannot reach Redis at {servers}: {error}. The database serves alone until it answers; \
                 if the address is wrong, correct --redis-url (JISHI_REDIS_URL)"
            );
            Ok(())
        };
        let (connection, server_info) = match servers.connect().await {
            Ok(connected) => connected,
            Err(error) => return fail_or_wait(error),
        };
        if server_info.version().is_some_and(|version| version < OLDEST_VERSION) {
            return Err(unusable(&"Jishi needs version 6.2 or later"));
        }
        let may_lose_writes = server_info.is("aof_enabled", "1") == Some(false)
            || server_info.is("maxmemory_policy", "noeviction") == Some(false);
        self.redis.0.may_lose_writes.store(may_lose_writes, Ordering::Relaxed);
        let link = Link::new(connection, self.calls.clone());
        let probe = match Probe::run(&self.redis, &link).await {
            Ok(probe) => probe,
            Err(error) => return fail_or_wait(error),
        };
        // Joining instances that are running must not cost them their cache.
        let stored = CACHE_GENERATION.read(&self.db).await?;
        let is_in_sync = self.is_in_sync(&link, &server_info, stored).await?;
        self.redis.0.has_joined.store(is_in_sync, Ordering::Relaxed);
        let generation = if is_in_sync { stored } else { self.raise_generation(&server_info).await? };
        self.trust(link, probe, generation);
        Ok(())
    }

    /// Whether Redis has missed no write, and the database has lost none.
    async fn is_in_sync(&self, link: &Link, server_info: &ServerInfo, generation: i64) -> Result<bool> {
        let now = self.clock.now();
        let (_, checkpointed_at) = CACHE_CHECKPOINT.read_with_time(&self.db).await?;
        if checkpointed_at + MAX_CHECKPOINT_AGE <= now
            || REDIS_RUN.read(&self.db).await? != server_info.run_id()
        {
            return Ok(false);
        }
        let Ok(row_id) = self.redis.read_witness(link, generation).await else { return Ok(false) };
        let is_lost = witness::is_any_lost(&self.db, row_id.as_slice(), now).await?;
        if is_lost {
            tracing::warn!("the database has gone back in time, so Redis's copies are no longer believed");
        }
        Ok(!is_lost)
    }

    async fn raise_generation(&self, server_info: &ServerInfo) -> Result<i64> {
        let now = self.clock.now();
        let mut transaction = self.db.begin().await?;
        let generation = self.redis.raise_generation(&mut transaction, now).await?;
        transaction.execute(REDIS_RUN.set(server_info.run_id(), now)).await?;
        transaction.commit().await.map(|()| generation)
    }

    fn trust(&mut self, link: Link, probe: Probe, generation: i64) {
        self.redis.warn_of_refused(&probe.refused);
        self.probe = probe;
        self.redis.adopt_generation(generation);
        *self.redis.0.link.write() = Some(link);
        *self.redis.0.draining_link.write() = None;
        self.is_up.set(1);
    }
}

impl PeriodicTask for CircuitBreaker {
    const NAME: &'static str = "the link to Redis";
    const PAUSE: Duration = Duration::from_millis(200);

    async fn step(&mut self) -> Result<()> {
        if let Some(link) = self.redis.link() {
            return self.probe.ping(&link).await.inspect_err(|_| link.end());
        }
        self.is_up.set(0);
        let (connection, server_info) =
            self.servers.connect().await.map_err(|error| Error::Unavailable(error.to_string()))?;
        *self.redis.0.draining_link.write() = Some(Link::new(connection.clone(), self.calls.clone()));
        let link = Link::new(connection, self.calls.clone());
        let probe =
            Probe::run(&self.redis, &link).await.map_err(|error| Error::Unavailable(error.to_string()))?;
        let generation = self.raise_generation(&server_info).await?;
        self.trust(link, probe, generation);
        Ok(())
    }
}

/// Asks the sentinels whether the master is still the master.
struct SentinelMonitor {
    redis: Redis,
    servers: Servers,
}

impl PeriodicTask for SentinelMonitor {
    const NAME: &'static str = "asking the sentinels";
    const PAUSE: Duration = Duration::from_secs(1);

    async fn step(&mut self) -> Result<()> {
        let Some(link) = self.redis.link() else { return Ok(()) };
        let masters =
            self.servers.data_nodes().await.map_err(|error| Error::Unavailable(error.to_string()))?;
        masters.iter().for_each(|master| link.end_unless_to(master.addr()));
        Ok(())
    }
}
