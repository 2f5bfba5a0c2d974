use jishi_kernel::Result;

use super::database::Database;
use super::row::FromRow;
use super::sql::Sql;
use super::transaction::Transaction;

/// Where the rows come from for work that is the same in a real run and in a dry run.
pub enum Reader<'a> {
    Locking(&'a mut Transaction),
    /// `None` is a database that does not exist yet.
    Peeking(Option<&'a Database>),
}

impl Reader<'_> {
    pub async fn all<T: FromRow>(&mut self, sql: Sql) -> Result<Vec<T>> {
        let is_locking = matches!(self, Self::Locking(_));
        self.all_unlocked(if is_locking { sql.for_update() } else { sql }).await
    }

    /// For rows that never change.
    pub async fn all_unlocked<T: FromRow>(&mut self, sql: Sql) -> Result<Vec<T>> {
        match self {
            Self::Locking(transaction) => transaction.all(sql).await,
            Self::Peeking(Some(db)) => db.all(sql).await,
            Self::Peeking(None) => Ok(Vec::new()),
        }
    }
}
