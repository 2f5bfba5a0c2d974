//! What all connections to one database share: their time limit, the breaker's state, and the metrics.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use jishi_kernel::{Error, Result, text};
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::failure::classify;
use super::files::SqliteFiles;
use super::settings::PoolSettings;
use super::spider::SpreadTables;
use super::sql::Sql;
use crate::metrics::{Counter, Dependency, Histogram, Metrics, SECONDS};
use crate::request;

const LOGGED_CHARS: usize = 300;

pub(super) type Listener = Box<dyn Fn(&Sql) + Send + Sync>;

pub(super) struct DbHealth {
    /// How long one statement, or the wait for a connection, may take.
    pub timeout: Duration,
    pub is_down: watch::Sender<bool>,
    /// Set by any write that is refused for it, and cleared by the probe.
    pub is_read_only: AtomicBool,
    pub listener: OnceLock<Listener>,
    pub sqlite_files: OnceLock<Arc<SqliteFiles>>,
    pub spread_tables: SpreadTables,
    /// On MySQL. It holds the pool, so it must end with the last handle on the database.
    pub keep_alive: Option<AbortOnDropHandle<()>>,
    slow_after: Duration,
    statements: Dependency,
    slow_statements: Counter,
    waits: Histogram,
}

impl DbHealth {
    pub fn new(settings: &PoolSettings, metrics: &Metrics) -> Self {
        Self {
            timeout: settings.timeout,
            is_down: watch::Sender::new(false),
            is_read_only: AtomicBool::new(false),
            listener: OnceLock::new(),
            sqlite_files: OnceLock::new(),
            spread_tables: SpreadTables::default(),
            keep_alive: None,
            slow_after: settings.slow_after,
            statements: metrics.dependency("database"),
            slow_statements: metrics.counter(
                "database_slow_queries",
                "Statements slower than slow_query_ms",
                &[],
            ),
            waits: metrics.histogram("database_wait_seconds", "The wait for a connection", &[], || {
                Histogram::new(SECONDS)
            }),
        }
    }

    /// Fails at once while the breaker is open, where the pool would keep trying until its timeout.
    pub async fn acquire<T>(&self, acquiring: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
        let started = Instant::now();
        let mut is_down = self.is_down.subscribe();
        let outcome = tokio::select! {
            biased;
            _ = is_down.wait_for(|is_down| *is_down) => Err(Error::Unavailable("the database is down".into())),
            acquired = acquiring => acquired.map_err(classify),
        };
        match outcome {
            Ok(_) => self.waits.observe(started.elapsed().as_secs_f64()),
            Err(_) => self.statements.record(started.elapsed(), false),
        }
        outcome
    }

    /// A statement's text is made of literals, so it can be logged. Its values cannot.
    pub fn record(&self, statement: &str, took: Duration, error: Option<&Error>) {
        self.statements.record(took, error.is_none_or(|error| matches!(error, Error::Duplicate)));
        if took >= self.slow_after {
            self.slow_statements.inc();
            let statement = text::truncate(statement, LOGGED_CHARS);
            let ms = took.as_millis() as u64;
            tracing::warn!(request_id = request::id(), ms, statement, "a slow query");
        }
    }
}
