//! The handle on the database: its pools, and the calls that take a connection from them.

use std::sync::Arc;
use std::time::Instant;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use jishi_kernel::{Error, Result, boxed};
use sqlx::{MySqlPool, SqlitePool};
use tokio::sync::Mutex;

use super::connection::{Connection, Pooled};
use super::failure::retrying;
use super::health::DbHealth;
use super::row::{FromRow, Row};
use super::sql::Sql;
use super::transaction::Transaction;
use crate::bulk::{self, WriteTimer};
use crate::fair::FairSemaphore;

/// With the whole pool, one caller would keep every core of MySQL busy, and each statement of an order would be slow.
const MAX_CONNECTIONS_PER_MEMBER: usize = 8;

#[derive(Clone)]
pub struct Database {
    pub(super) pools: Pools,
    /// A pool serves in order of arrival, so one caller's thousand requests would come before all others.
    /// These permits are shared fairly between callers.
    reader_permits: Arc<FairSemaphore>,
    /// For SQLite.
    writer_permits: Arc<FairSemaphore>,
    pub(super) description: Arc<str>,
    pub(super) health: Arc<DbHealth>,
    /// Set if every read is to see the same moment.
    frozen: Option<Arc<Mutex<Transaction>>>,
}

#[derive(Clone)]
pub(super) enum Pools {
    /// SQLite has one writer at a time, so writers queue fairly for one connection.
    Sqlite {
        readers: SqlitePool,
        writer: SqlitePool,
        checkpointer: SqlitePool,
    },
    MySql(MySqlPool),
}

#[boxed]
impl Database {
    pub(super) fn new(pools: Pools, description: Arc<str>, health: Arc<DbHealth>) -> Self {
        let readers = match &pools {
            Pools::Sqlite { readers, .. } => readers.options().get_max_connections(),
            Pools::MySql(pool) => pool.options().get_max_connections(),
        };
        let permits = |count| {
            Arc::new(FairSemaphore::capped("queries", count, MAX_CONNECTIONS_PER_MEMBER, health.timeout))
        };
        Self {
            reader_permits: permits(readers as usize),
            writer_permits: permits(1),
            pools,
            description,
            health,
            frozen: None,
        }
    }

    /// The product, its version and where it is. Holds no password.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Whether it is SQLite, which serves one instance.
    pub fn is_embedded(&self) -> bool {
        matches!(self.pools, Pools::Sqlite { .. })
    }

    pub fn is_mariadb(&self) -> bool {
        self.description.starts_with("MariaDB")
    }

    /// How long one statement, or the wait for a connection, may take.
    pub fn timeout(&self) -> std::time::Duration {
        self.health.timeout
    }

    /// Calls `listener` with each statement from now on, so that a test can ask for its plan.
    pub fn on_statement(&self, listener: impl Fn(&Sql) + Send + Sync + 'static) {
        let _ = self.health.listener.set(Box::new(listener));
    }

    /// How many batches are worth committing side by side.
    pub fn write_lanes(&self) -> usize {
        if self.is_embedded() { 1 } else { 4 }
    }

    pub async fn all<T: FromRow>(&self, sql: Sql) -> Result<Vec<T>> {
        T::from_rows(&self.rows(sql).await?)
    }

    /// For a result that has no type of its own.
    pub async fn rows(&self, sql: Sql) -> Result<Vec<Row>> {
        match &self.frozen {
            Some(snapshot) => snapshot.lock().await.rows(sql).await,
            None => retrying(|| async { self.reader().await?.rows(&sql).await }).await,
        }
    }

    pub async fn one<T: FromRow>(&self, sql: Sql) -> Result<Option<T>> {
        Ok(self.all(sql).await?.pop())
    }

    /// Runs one statement as a transaction of its own, and returns how many rows it matched.
    pub async fn execute(&self, sql: Sql) -> Result<u64> {
        if self.health.spread_tables.are_named_in(sql.text()) {
            let mut transaction = self.begin().await?;
            let matched = transaction.execute(sql).await?;
            return transaction.commit().await.map(|()| matched);
        }
        let mut connection = self.writer().await?;
        let matched = connection.execute(&sql).await?;
        connection.check_files().map(|()| matched)
    }

    /// For a row that whichever instance starts first makes.
    pub async fn insert_if_absent(&self, insert: Sql) -> Result<()> {
        match self.execute(insert).await {
            Ok(_) | Err(Error::Duplicate) => Ok(()),
            Err(error) => Err(error),
        }
    }

    pub async fn begin(&self) -> Result<Transaction> {
        let started = Instant::now();
        loop {
            match Transaction::begin(self.writer().await?).await {
                Err(Error::Contended(_)) if bulk::keeps_waiting(started.elapsed()) => {}
                outcome => return outcome,
            }
        }
    }

    /// For reads that must all see one moment. It takes no lock, and must not write.
    pub async fn snapshot(&self) -> Result<Transaction> {
        Transaction::snapshot(self.reader().await?).await
    }

    /// A [`Self::snapshot`] that lasts for as long as a slow reader takes.
    pub async fn long_snapshot(&self) -> Result<Transaction> {
        let mut snapshot = self.snapshot().await?;
        if !self.is_embedded() {
            let connection = snapshot.connection();
            connection.discard();
            connection.command("SET SESSION wait_timeout = 3600, net_write_timeout = 3600").await?;
            connection.command(self.lift_statement_limit()).await?;
        }
        Ok(snapshot)
    }

    /// The statement that frees a session from a server-wide limit on each statement's time.
    pub(super) fn lift_statement_limit(&self) -> &'static str {
        match self.is_mariadb() {
            true => "SET SESSION max_statement_time = 0",
            false => "SET SESSION max_execution_time = 0",
        }
    }

    /// A handle whose `all` and `one` read one [`Self::long_snapshot`].
    pub async fn frozen(&self) -> Result<Self> {
        Ok(Self { frozen: Some(Arc::new(self.long_snapshot().await?.into())), ..self.clone() })
    }

    pub async fn ping(&self) -> Result<()> {
        self.one::<i64>(Sql::new("SELECT 1")).await.map(drop)
    }

    pub async fn close(&self) {
        let closing = async {
            match &self.pools {
                Pools::Sqlite { readers, writer, checkpointer } => {
                    readers.close().await;
                    checkpointer.close().await;
                    writer.close().await;
                }
                Pools::MySql(pool) => pool.close().await,
            }
        };
        // A database that hangs must not keep the process alive.
        let _ = tokio::time::timeout(self.timeout(), closing).await;
    }

    async fn reader(&self) -> Result<Connection> {
        let permits = &self.reader_permits;
        match &self.pools {
            Pools::Sqlite { readers, .. } => {
                self.acquire(permits, readers.acquire().map_ok(Pooled::Sqlite).boxed()).await
            }
            Pools::MySql(pool) => self.acquire(permits, pool.acquire().map_ok(Pooled::MySql).boxed()).await,
        }
    }

    pub(super) async fn writer(&self) -> Result<Connection> {
        let Pools::Sqlite { writer, .. } = &self.pools else { return self.reader().await };
        bulk::pause().await;
        let mut connection =
            self.acquire(&self.writer_permits, writer.acquire().map_ok(Pooled::Sqlite).boxed()).await?;
        connection.write_timer = WriteTimer::start();
        Ok(connection)
    }

    async fn acquire(
        &self,
        permits: &Arc<FairSemaphore>,
        pooled: BoxFuture<'_, sqlx::Result<Pooled>>,
    ) -> Result<Connection> {
        let in_turn = async {
            let permit = permits.clone().acquire_owned().await.map_err(|_| sqlx::Error::PoolTimedOut)?;
            Ok(Connection::new(pooled.await?, self.health.clone(), permit))
        };
        let in_time = tokio::time::timeout(self.timeout(), in_turn);
        self.health.acquire(in_time.unwrap_or_else(|_| Err(sqlx::Error::PoolTimedOut))).await
    }
}
