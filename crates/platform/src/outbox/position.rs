//! How far each reader has read. Only events that every reader has read are pruned.

use jishi_kernel::{Result, Timestamp};

use crate::Platform;
use crate::counters::CounterRow;
use crate::db::{Sql, Table, Transaction};

/// The number of the last event that a reader outside Jishi has received.
pub struct Position(String);

impl Position {
    /// `reader` is a path, such as `sinks/7`. The slash distinguishes its row from a subscriber's.
    pub fn of(reader: impl std::fmt::Display) -> Self {
        Self(format!("subscriber:{reader}"))
    }

    pub fn select(&self) -> Sql {
        Sql::new("SELECT current_value FROM platform_counter").and_eq(CounterRow::NAME, &*self.0)
    }

    pub async fn set(&self, transaction: &mut Transaction, number: i64, now: Timestamp) -> Result<()> {
        transaction.execute(CounterRow::new(&self.0, number, now).replace_sql()).await.map(drop)
    }

    pub fn delete(&self) -> Sql {
        CounterRow::delete().and_eq(CounterRow::NAME, &*self.0)
    }
}

/// The last event that every reader has read. The cursor of a subscriber that this release lacks does not count.
pub(super) async fn slowest(platform: &Platform) -> Result<i64> {
    let sql = Sql::new("SELECT name, current_value FROM platform_counter WHERE name LIKE 'subscriber:%'");
    let cursors: Vec<(String, i64)> = platform.db.all(sql).await?;
    let in_use =
        cursors.iter().filter(|(name, _)| name.contains('/') || platform.subscribers.has_cursor(name));
    Ok(in_use.map(|(_, number)| *number).min().unwrap_or(i64::MAX))
}
