use jishi_kernel::Result;

use super::connection::Connection;
use super::{FromRow, Row, Sql, Value};

const MAX_ROWS_PER_INSERT: usize = 256;

/// Rolls back unless it is committed.
pub struct Transaction {
    /// `None` once committed.
    connection: Option<Connection>,
    is_snapshot: bool,
    /// Its lane in every shared lock. With two, it could deadlock with an exclusive holder.
    pub(super) lane: Option<u8>,
}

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
        let mut transaction = Self { connection: Some(connection), is_snapshot, lane: None };
        for command in commands {
            transaction.connection().command(command).await?;
        }
        Ok(transaction)
    }

    pub async fn all<T: FromRow>(&mut self, sql: Sql) -> Result<Vec<T>> {
        self.connection().all(&sql).await
    }

    pub async fn one<T: FromRow>(&mut self, sql: Sql) -> Result<Option<T>> {
        Ok(self.all(sql).await?.pop())
    }

    /// Reads a result of any size, a row at a time.
    pub async fn for_each(&mut self, sql: Sql, take: impl FnMut(Row) -> Result<()>) -> Result<()> {
        self.connection().for_each(&sql, take).await
    }

    /// Returns how many rows matched, whether or not their values changed.
    pub async fn execute(&mut self, sql: Sql) -> Result<u64> {
        self.connection().execute(&sql).await
    }

    // SHIM: use insert_rows
    /// Into `table (columns…)`.
    pub async fn insert<const N: usize>(
        &mut self,
        target: &'static str,
        rows: Vec<[Value; N]>,
    ) -> Result<()> {
        self.write_rows(Sql::new("INSERT INTO ").push(target), rows).await
    }

    // SHIM: use replace_rows
    /// Overwrites whole rows, which must be locked, in a table whose only unique key is the primary one.
    pub async fn replace<const N: usize>(
        &mut self,
        target: &'static str,
        rows: Vec<[Value; N]>,
    ) -> Result<()> {
        self.write_rows(Sql::new("REPLACE INTO ").push(target), rows).await
    }

    /// Follows `head` with the rows, a power of two at a time, so that a few prepared statements serve every batch size.
    pub async fn write_rows(&mut self, head: Sql, rows: Vec<impl IntoIterator<Item = Value>>) -> Result<()> {
        let mut rows = rows.into_iter();
        while rows.len() > 0 {
            let count = 1 << rows.len().min(MAX_ROWS_PER_INSERT).ilog2();
            let mut sql = head.clone();
            for (index, row) in rows.by_ref().take(count).enumerate() {
                sql = sql.push(if index == 0 { " VALUES" } else { "," }).push_tuple(row);
            }
            self.execute(sql).await?;
        }
        Ok(())
    }

    pub async fn commit(mut self) -> Result<()> {
        self.connection().command("COMMIT").await?;
        let checked = if self.is_snapshot { Ok(()) } else { self.connection().check_files() };
        self.connection = None;
        checked
    }

    pub(super) fn connection(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("commit consumes the transaction")
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        // One that is out of step is closed, which rolls back too.
        let Some(mut connection) = self.connection.take().filter(|open| !open.is_out_of_step()) else {
            return;
        };
        tokio::spawn(async move {
            if connection.command("ROLLBACK").await.is_err() {
                connection.discard();
            }
        });
    }
}
