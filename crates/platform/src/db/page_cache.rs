//! Frees the pages that SQLite's writer has cached, once a burst of writes is over.

use std::time::Duration;

use jishi_kernel::Result;
use sqlx::{Executor, SqlitePool};

use super::failure::classify;
use crate::tasks::PeriodicTask;

/// With fewer changes between two steps, reading their pages again costs next to nothing.
const BUSY_CHANGED_ROWS: i64 = 1000;

pub(super) struct PageCacheTrimmer {
    writer: SqlitePool,
    /// By the writer's connection, until the last step.
    changed_rows: i64,
}

impl PageCacheTrimmer {
    pub fn new(writer: &SqlitePool) -> Self {
        Self { writer: writer.clone(), changed_rows: 0 }
    }
}

impl PeriodicTask for PageCacheTrimmer {
    const NAME: &'static str = "freeing SQLite's cached pages";
    const PAUSE: Duration = Duration::from_secs(5);

    async fn step(&mut self) -> Result<()> {
        let Some(mut writer) = self.writer.try_acquire() else { return Ok(()) };
        let count = sqlx::query_scalar("SELECT total_changes()").fetch_one(&mut *writer);
        let before = std::mem::replace(&mut self.changed_rows, count.await.map_err(classify)?);
        if self.changed_rows - before < BUSY_CHANGED_ROWS {
            writer.execute("PRAGMA shrink_memory").await.map_err(classify)?;
        }
        Ok(())
    }
}
