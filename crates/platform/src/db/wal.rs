//! Copies SQLite's write-ahead log into the database while the writer goes on.
//!
//! Left to itself, SQLite does that inside a commit. In a flash sale, every write then waits while thousands of
//! scattered pages go to the disk.

use std::time::Duration;

use jishi_kernel::{Error, Result};
use sqlx::SqlitePool;

use super::database::Database;
use super::failure::classify;
use crate::tasks::PeriodicTask;

/// 16 MB. A page that changes many times within so many writes is copied only once.
const LONG_LOG_PAGES: i64 = 8192;
/// Here the writer copies the log itself: in a command, or if the task falls behind.
pub(super) const MAX_LOG_PAGES: i64 = 2 * LONG_LOG_PAGES;
/// Each pass copies what was written during the one before, and so is shorter.
const PASSES_BESIDE_WRITER: usize = 2;

pub(super) struct WalCheckpointer {
    pub db: Database,
    pub pool: SqlitePool,
}

impl WalCheckpointer {
    async fn is_due(&self) -> Result<bool> {
        let (_, logged, copied): (i64, i64, i64) =
            sqlx::query_as("PRAGMA wal_checkpoint(NOOP)").fetch_one(&self.pool).await.map_err(classify)?;
        Ok(logged >= LONG_LOG_PAGES && copied < logged)
    }

    async fn copy(&self) -> Result<()> {
        sqlx::query("PRAGMA wal_checkpoint(PASSIVE)").execute(&self.pool).await.map(drop).map_err(classify)
    }
}

impl PeriodicTask for WalCheckpointer {
    const NAME: &'static str = "copying SQLite's log";
    const PAUSE: Duration = Duration::from_millis(100);

    async fn step(&mut self) -> Result<()> {
        let Some(files) = self.db.health.sqlite_files.get() else { return Ok(()) };
        // A new connection would copy the log into whatever file has taken the database's place.
        if files.check_database().is_err() || !self.is_due().await? {
            return Ok(());
        }
        for _ in 0..PASSES_BESIDE_WRITER {
            self.copy().await?;
            // SQLite would leave this to the last pass, for which the writer waits.
            let files = files.clone();
            let flushed = tokio::task::spawn_blocking(move || files.flush_database()).await;
            flushed.map_err(Error::internal)?.map_err(Error::internal)?;
        }
        // The log starts again from its beginning only once all of it is copied.
        let _writer = self.db.writer().await?;
        self.copy().await
    }
}
