use std::mem::ManuallyDrop;

use jishi_kernel::{Result, boxed};

use super::bulk_insert::{self, MAX_PREPARED_ROWS_ON_MYSQL};
use super::connection::Connection;
use super::row::{FromRow, Row};
use super::spider::BEGIN_ON_SHARDS;
use super::sql::Sql;
use super::value::Value;

/// Rolls back unless it is committed.
pub struct Transaction {
    /// `None` once committed. `drop` takes it. If it were dropped as a field, every crate that has a transaction would
    /// compile both drivers' code to reconnect.
    connection: ManuallyDrop<Option<Connection>>,
    is_snapshot: bool,
    has_begun_on_shards: bool,
    /// The stripe that it takes of every shared lock. With two, it could deadlock with an exclusive holder.
    pub(super) stripe: Option<u8>,
}

#[boxed]
impl Transaction {
    pub(super) async fn begin(connection: Connection) -> Result<Self> {
        connection.check_files()?;
        // On SQLite, a deferred transaction that later writes fails at once instead of waiting its turn.
        let begin = if connection.is_sqlite() { "BEGIN IMMEDIATE" } else { "BEGIN" };
        let mut transaction = Self::start(connection, false, &[begin]).await?;
        if let Some(timer) = &mut transaction.connection().write_timer {
            timer.restart();
        }
        Ok(transaction)
    }

    pub(super) async fn snapshot(connection: Connection) -> Result<Self> {
        // Sent apart for ProxySQL, and without READ ONLY, which TiDB does not implement.
        let on_mysql = ["SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "BEGIN"];
        let commands: &[&str] = if connection.is_sqlite() { &["BEGIN"] } else { &on_mysql };
        Self::start(connection, true, commands).await
    }

    async fn start(connection: Connection, is_snapshot: bool, commands: &[&'static str]) -> Result<Self> {
        // The guard comes first, so that a caller dropped in mid-BEGIN still rolls back.
        let connection = ManuallyDrop::new(Some(connection));
        let mut transaction = Self { connection, is_snapshot, has_begun_on_shards: false, stripe: None };
        for command in commands {
            transaction.connection().command(command).await?;
        }
        Ok(transaction)
    }

    pub async fn all<T: FromRow>(&mut self, sql: Sql) -> Result<Vec<T>> {
        T::from_rows(&self.rows(sql).await?)
    }

    /// For a result that has no type of its own.
    pub async fn rows(&mut self, sql: Sql) -> Result<Vec<Row>> {
        self.connection_for(&sql).await?.rows(&sql).await
    }

    pub async fn one<T: FromRow>(&mut self, sql: Sql) -> Result<Option<T>> {
        Ok(self.all(sql).await?.pop())
    }

    /// Reads a result of any size, a row at a time.
    pub async fn for_each(&mut self, sql: Sql, take: impl FnMut(Row) -> Result<()>) -> Result<()> {
        self.connection_for(&sql).await?.for_each(&sql, take).await
    }

    /// Returns how many rows matched, whether or not their values changed.
    pub async fn execute(&mut self, sql: Sql) -> Result<u64> {
        self.connection_for(&sql).await?.execute(&sql).await
    }

    /// Follows `head`, such as `INSERT INTO table (columns)`, with the rows. On MySQL that is one statement for each
    /// megabyte.
    pub async fn write_rows(&mut self, head: Sql, mut rows: Vec<Vec<Value>>) -> Result<()> {
        let head = head.push(" VALUES");
        let is_sqlite = self.connection().is_sqlite();
        while !rows.is_empty() {
            let count = match is_sqlite {
                true => bulk_insert::rows_in_next_sqlite_statement(&rows),
                false => bulk_insert::rows_in_next_mysql_statement(&rows),
            };
            let rest = rows.split_off(count);
            if is_sqlite || count <= MAX_PREPARED_ROWS_ON_MYSQL {
                self.execute(head.clone().push_tuples(rows)).await?;
            } else {
                let statement = bulk_insert::with_literals(head.text(), &rows);
                self.connection_for(&head).await?.execute_unprepared(&head, statement).await?;
            }
            rows = rest;
        }
        Ok(())
    }

    pub async fn commit(mut self) -> Result<()> {
        self.connection().command("COMMIT").await?;
        let checked = if self.is_snapshot { Ok(()) } else { self.connection().check_files() };
        *self.connection = None;
        checked
    }

    async fn connection_for(&mut self, sql: &Sql) -> Result<&mut Connection> {
        if !self.is_snapshot && !self.has_begun_on_shards && self.connection().reaches_shards(sql) {
            self.connection().command(BEGIN_ON_SHARDS).await?;
            self.has_begun_on_shards = true;
        }
        Ok(self.connection())
    }

    pub(super) fn connection(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("commit consumes the transaction")
    }
}

impl Drop for Transaction {
    #[inline(never)]
    fn drop(&mut self) {
        // A desynchronized connection is closed, which rolls back too.
        let Some(mut connection) = self.connection.take().filter(|open| !open.is_desynchronized()) else {
            return;
        };
        tokio::spawn(async move {
            if connection.command("ROLLBACK").await.is_err() {
                connection.discard();
            }
        });
    }
}
