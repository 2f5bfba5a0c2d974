//! Running a statement on a pooled connection of either kind, within the time limit.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures_util::{StreamExt, TryFutureExt, TryStreamExt};
use jishi_kernel::{Error, Result, boxed};
use sqlx::pool::PoolConnection;
use sqlx::{AssertSqlSafe, Executor, MySql, Sqlite};
use tokio::time::{Instant, timeout};

use super::failure::{classify, is_read_only};
use super::health::DbHealth;
use super::row::{FromRow, Row};
use super::sql::Sql;
use super::statement::{for_mysql, for_sqlite};
use crate::bulk::WriteTimer;
use crate::fair::OwnedPermit;

pub(super) enum Pooled {
    Sqlite(PoolConnection<Sqlite>),
    MySql(PoolConnection<MySql>),
}

pub(super) struct Connection {
    pooled: Pooled,
    health: Arc<DbHealth>,
    /// Stays set if the caller is dropped in mid-statement, which can leave half an answer on the wire.
    is_in_mid_statement: bool,
    /// Set while bulk work has SQLite's writer.
    pub write_timer: Option<WriteTimer>,
    _permit: OwnedPermit,
}

#[boxed]
impl Connection {
    pub fn new(pooled: Pooled, health: Arc<DbHealth>, permit: OwnedPermit) -> Self {
        Self { pooled, health, is_in_mid_statement: false, write_timer: None, _permit: permit }
    }

    pub fn is_sqlite(&self) -> bool {
        matches!(self.pooled, Pooled::Sqlite(_))
    }

    /// Whether the rest of an abandoned statement's answer may still arrive, so that it cannot be used again.
    pub fn is_desynchronized(&self) -> bool {
        self.is_in_mid_statement && !self.is_sqlite()
    }

    pub fn reaches_shards(&self, sql: &Sql) -> bool {
        self.health.spread_tables.are_named_in(sql.text())
    }

    /// For the writer. Fails if what it writes goes to a file that is no longer the database.
    pub fn check_files(&self) -> Result<()> {
        self.health.sqlite_files.get().map_or(Ok(()), |files| files.check_database_and_log())
    }

    pub async fn all<T: FromRow>(&mut self, sql: &Sql) -> Result<Vec<T>> {
        T::from_rows(&self.rows(sql).await?)
    }

    pub async fn rows(&mut self, sql: &Sql) -> Result<Vec<Row>> {
        let started = self.notify_listener(sql);
        let limit = self.health.timeout;
        let fetching = async {
            Ok(match self.start_statement() {
                Pooled::Sqlite(on) => {
                    on.fetch_all(for_sqlite(sql)).await?.into_iter().map(Row::Sqlite).collect()
                }
                Pooled::MySql(on) => {
                    let statement = for_mysql(on, sql).await?;
                    on.fetch_all(statement).await?.into_iter().map(Row::MySql).collect()
                }
            })
        };
        let outcome = timeout(limit, fetching).await.ok();
        self.record(&sql.text, started, outcome)
    }

    /// For a result of any size: the time limit is on each row.
    pub async fn for_each(&mut self, sql: &Sql, mut take: impl FnMut(Row) -> Result<()>) -> Result<()> {
        let limit = self.health.timeout;
        let mut rows = match self.start_statement() {
            Pooled::Sqlite(on) => on.fetch(for_sqlite(sql)).map_ok(Row::Sqlite).boxed(),
            Pooled::MySql(on) => {
                let fetching = async {
                    let statement = for_mysql(on, sql).await?;
                    Ok(on.fetch(statement).map_ok(Row::MySql))
                };
                fetching.try_flatten_stream().boxed()
            }
        };
        let outcome = loop {
            match timeout(limit, rows.try_next()).await {
                Ok(Ok(Some(row))) => take(row)?,
                end => break end.ok().map(|end| end.map(drop)),
            }
        };
        drop(rows);
        self.finish_statement(outcome)
    }

    pub async fn execute(&mut self, sql: &Sql) -> Result<u64> {
        let started = self.notify_listener(sql);
        let limit = self.health.timeout;
        let executing = async {
            Ok(match self.start_statement() {
                Pooled::Sqlite(on) => on.execute(for_sqlite(sql)).await?.rows_affected(),
                Pooled::MySql(on) => {
                    let statement = for_mysql(on, sql).await?;
                    on.execute(statement).await?.rows_affected()
                }
            })
        };
        let outcome = timeout(limit, executing).await.ok();
        self.record(&sql.text, started, outcome)
    }

    /// Runs `statement` without preparing it. It holds values, so only its `head` is logged.
    pub async fn execute_unprepared(&mut self, head: &Sql, statement: String) -> Result<()> {
        let started = self.notify_listener(head);
        let limit = self.health.timeout;
        let executing = async {
            match self.start_statement() {
                Pooled::Sqlite(on) => on.execute(AssertSqlSafe(statement)).await.map(drop),
                Pooled::MySql(on) => on.execute(AssertSqlSafe(statement)).await.map(drop),
            }
        };
        let outcome = timeout(limit, executing).await.ok();
        self.record(&head.text, started, outcome)
    }

    /// Runs a statement that has no parameters and is not worth preparing.
    pub async fn command(&mut self, text: &'static str) -> Result<()> {
        let started = Instant::now();
        let outcome = timeout(self.health.timeout, self.command_untimed(text)).await.ok();
        self.record(text, started, outcome)
    }

    pub async fn command_untimed(&mut self, text: &'static str) -> sqlx::Result<()> {
        match self.start_statement() {
            Pooled::Sqlite(on) => on.execute(text).await.map(drop),
            Pooled::MySql(on) => on.execute(text).await.map(drop),
        }
    }

    /// Keeps the connection from going back to the pool.
    pub fn discard(&mut self) {
        match &mut self.pooled {
            Pooled::Sqlite(connection) => connection.close_on_drop(),
            Pooled::MySql(connection) => connection.close_on_drop(),
        }
    }

    fn notify_listener(&self, sql: &Sql) -> Instant {
        self.health.listener.get().inspect(|listener| listener(sql));
        Instant::now()
    }

    fn record<T>(&mut self, text: &str, started: Instant, outcome: Option<sqlx::Result<T>>) -> Result<T> {
        let result = self.finish_statement(outcome);
        self.health.record(text, started.elapsed(), result.as_ref().err());
        result
    }

    fn start_statement(&mut self) -> &mut Pooled {
        self.is_in_mid_statement = true;
        &mut self.pooled
    }

    /// `None` is a timeout.
    fn finish_statement<T>(&mut self, outcome: Option<sqlx::Result<T>>) -> Result<T> {
        self.is_in_mid_statement = outcome.is_none();
        if matches!(&outcome, Some(Err(error)) if is_read_only(error)) {
            self.health.is_read_only.store(true, Ordering::Relaxed);
        }
        let timed_out = || Err(Error::Unavailable("the database did not answer in time".into()));
        let result = outcome.map_or_else(timed_out, |result| result.map_err(classify));
        if matches!(result, Err(Error::Unavailable(_) | Error::Interrupted(_))) {
            self.discard();
        }
        result
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if self.is_desynchronized() {
            self.discard();
        }
    }
}
