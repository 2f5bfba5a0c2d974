use jishi_kernel::Result;

use super::{Database, FromRow, Sql, Transaction};

/// Where the rows come from for work that is done the same way in earnest and as a dry run.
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
