//! The few numbers that all instances share, one row each.

use jishi_kernel::{Error, Result, Timestamp, boxed};

use crate::db::{Database, Sql, Table, Transaction};

#[derive(Table)]
#[table("platform_counter")]
pub(crate) struct CounterRow {
    #[column(key)]
    name: String,
    current_value: i64,
    created_at: Timestamp,
    updated_at: Timestamp,
}

impl CounterRow {
    pub fn new(name: &str, current_value: i64, now: Timestamp) -> Self {
        Self { name: name.to_owned(), current_value, created_at: now, updated_at: now }
    }
}

/// The name of one row.
#[derive(Clone, Copy)]
pub struct SharedCounter(pub &'static str);

/// The number of the newest numbered event. Its row lock lets only one sequencer run at a time.
pub(crate) const LAST_EVENT: SharedCounter = SharedCounter("last_event");
pub(crate) const LAST_PRUNED_EVENT: SharedCounter = SharedCounter("last_pruned_event");
/// An entry in Redis is valid only if it was written under this generation.
pub(crate) const CACHE_GENERATION: SharedCounter = SharedCounter("cache_generation");
/// Names the Redis process for which the generation was last raised.
pub(crate) const REDIS_RUN: SharedCounter = SharedCounter("redis_run");
/// The event up to which an instance has repeated the invalidations in Redis.
pub(crate) const CACHE_CHECKPOINT: SharedCounter = SharedCounter("cache_checkpoint");
/// Changes whenever the database was found to have gone back in time. It has no row before the first time.
pub(crate) const LAST_REWIND: SharedCounter = SharedCounter("last_rewind");

/// Reads the counters in one query, and so at one moment. A counter without a row reads as `None`.
pub(crate) async fn read_together<const N: usize>(
    db: &Database,
    counters: [SharedCounter; N],
) -> Result<[Option<i64>; N]> {
    let select = Sql::new("SELECT name, current_value FROM platform_counter WHERE name IN");
    let rows: Vec<(String, i64)> = db.all(select.push_list(counters.map(|counter| counter.0))).await?;
    Ok(counters.map(|counter| rows.iter().find(|(name, _)| name == counter.0).map(|(_, value)| *value)))
}

#[boxed]
impl SharedCounter {
    pub async fn read(self, db: &Database) -> Result<i64> {
        Ok(self.read_with_time(db).await?.0)
    }

    pub async fn read_with_time(self, db: &Database) -> Result<(i64, Timestamp)> {
        db.one(self.select()).await?.ok_or_else(|| self.missing())
    }

    pub async fn lock(self, transaction: &mut Transaction) -> Result<i64> {
        transaction.one(self.select().for_update()).await?.ok_or_else(|| self.missing())
    }

    pub fn insert(self, value: i64, now: Timestamp) -> Sql {
        CounterRow::new(self.0, value, now).insert_sql()
    }

    pub fn set(self, value: i64, now: Timestamp) -> Sql {
        CounterRow::update()
            .set(CounterRow::CURRENT_VALUE, value)
            .set(CounterRow::UPDATED_AT, now)
            .and_eq(CounterRow::NAME, self.0)
    }

    pub(crate) fn select(self) -> Sql {
        Sql::new("SELECT current_value, updated_at FROM platform_counter").and_eq(CounterRow::NAME, self.0)
    }

    pub fn missing(self) -> Error {
        Error::Internal(format!("platform_counter has lost its row {}", self.0))
    }
}
