//! The circuit breaker. While the database is down, work is refused at once instead of piling up.

use std::sync::atomic::Ordering;
use std::time::Duration;

use jishi_kernel::{Error, Result};
use sqlx::{ConnectOptions, Connection, MySqlConnection, MySqlPool};

use super::database::{Database, Pools};
use super::page_cache::PageCacheTrimmer;
use super::sql::Sql;
use super::wal::WalCheckpointer;
use crate::metrics::Metrics;
use crate::tasks::{PeriodicTask, Tasks};

impl Database {
    /// Starts the breaker, and shows its state and the pool's in the metrics.
    pub(crate) fn start_monitoring(&self, tasks: &Tasks, metrics: &Metrics) {
        let db = self.clone();
        metrics.sample("database_up", "0 while the database's breaker is open", &[], move || {
            (!db.is_down()).into()
        });
        let db = self.clone();
        metrics.sample("database_read_only", "1 while MySQL refuses writes as read-only", &[], move || {
            db.is_read_only().into()
        });
        match &self.pools {
            Pools::Sqlite { readers, writer, checkpointer } => {
                export_pool_metrics(metrics, "readers", readers);
                export_pool_metrics(metrics, "writer", writer);
                tasks.spawn_periodic(SqliteFileMonitor(self.clone()));
                tasks.spawn_periodic(WalCheckpointer { db: self.clone(), pool: checkpointer.clone() });
                tasks.spawn_periodic(PageCacheTrimmer::new(writer));
            }
            Pools::MySql(pool) => {
                export_pool_metrics(metrics, "mysql", pool);
                tasks.spawn_periodic(CircuitBreaker { db: self.clone(), pool: pool.clone(), probe: None });
                tasks.spawn_periodic(WriteProbe(self.clone()));
                tasks.spawn_until_stop(self.clone().warn_of_risky_settings());
            }
        }
    }

    pub fn is_down(&self) -> bool {
        *self.health.is_down.borrow()
    }

    /// Whether MySQL refuses writes, as in a failover or when a cloud locks a full disk.
    pub fn is_read_only(&self) -> bool {
        self.health.is_read_only.load(Ordering::Relaxed)
    }

    fn set_down(&self, is_down: bool) {
        self.health.is_down.send_if_modified(|was_down| std::mem::replace(was_down, is_down) != is_down);
    }
}

fn export_pool_metrics<D: sqlx::Database>(metrics: &Metrics, name: &str, pool: &sqlx::Pool<D>) {
    let sample = |state, count: fn(&sqlx::Pool<D>) -> i64| {
        let pool = pool.clone();
        let labels = [("pool", name), ("state", state)];
        metrics.sample("database_connections", "Connections in a pool", &labels, move || count(&pool));
    };
    sample("idle", |pool| pool.num_idle() as i64);
    sample("busy", |pool| (i64::from(pool.size()) - pool.num_idle() as i64).max(0));
    sample("unopened", |pool| i64::from(pool.options().get_max_connections()) - i64::from(pool.size()));
}

struct CircuitBreaker {
    db: Database,
    pool: MySqlPool,
    /// Outside the pool, so that a busy database is not taken for a dead one.
    probe: Option<MySqlConnection>,
}

impl CircuitBreaker {
    async fn probe(&mut self) -> sqlx::Result<()> {
        let mut connection = match self.probe.take() {
            Some(connection) => connection,
            None => self.pool.connect_options().connect().await?,
        };
        if connection.ping().await.is_err() {
            connection = self.pool.connect_options().connect().await?;
        }
        self.probe = Some(connection);
        Ok(())
    }
}

impl PeriodicTask for CircuitBreaker {
    const NAME: &'static str = "the link to the database";
    const PAUSE: Duration = Duration::from_millis(200);

    async fn step(&mut self) -> Result<()> {
        let failure = match tokio::time::timeout(self.db.health.timeout, self.probe()).await {
            // A refusal, such as "too many connections", comes from a server that the pool may still be using.
            Ok(Ok(()) | Err(sqlx::Error::Database(_))) => None,
            Ok(Err(error)) => Some(error.to_string()),
            Err(_) => Some("it does not answer".into()),
        };
        self.db.set_down(failure.is_some());
        failure.map_or(Ok(()), |cause| Err(Error::Unavailable(cause)))
    }
}

/// Tries a write that matches no row. `read_only` would not tell of a cloud's lock, or of a user who is exempt.
struct WriteProbe(Database);

impl PeriodicTask for WriteProbe {
    const NAME: &'static str = "writing to the database";
    const PAUSE: Duration = Duration::from_secs(1);

    async fn step(&mut self) -> Result<()> {
        self.0.execute(Sql::new("UPDATE platform_counter SET current_value = 0 WHERE name = ''")).await?;
        self.0.health.is_read_only.store(false, Ordering::Relaxed);
        Ok(())
    }
}

/// SQLite counts as down once its file was replaced.
struct SqliteFileMonitor(Database);

impl PeriodicTask for SqliteFileMonitor {
    const NAME: &'static str = "the link to the database";
    const PAUSE: Duration = Duration::from_millis(200);

    async fn step(&mut self) -> Result<()> {
        let checked = self.0.health.sqlite_files.get().map_or(Ok(()), |files| files.check_database());
        self.0.set_down(checked.is_err());
        checked
    }
}
