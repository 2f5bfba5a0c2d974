//! Reactions to events inside Jishi.
//!
//! A subscriber's cursor moves in the transaction of its reactions, so each event has its effect once, on
//! whichever instance gets to it first.

use std::time::Duration;

use jishi_kernel::{Result, Timestamp};
use serde_json::Value;

use super::lag::Lag;
use crate::counters::{Counter, LAST_EVENT};
use crate::db::{Database, FromRow, Row, Sql, Transaction, retrying};
use crate::tasks::Chore;
use crate::{Platform, Write};

const EVENTS_PER_ROUND: i64 = 1024;

pub struct Delivery {
    pub kind: String,
    pub subject: String,
    pub at: Timestamp,
    pub data: Value,
}

impl FromRow for Delivery {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            kind: row.get("event_type")?,
            subject: row.get("subject")?,
            at: row.get("created_at")?,
            data: row.json("data_json")?,
        })
    }
}

pub trait Subscriber: Send + Sync + 'static {
    /// Its row in `platform_counter`, which starts with `subscriber:`.
    const CURSOR: &'static str;
    const KINDS: &'static [&'static str];

    /// The events are in order. After an error they come again.
    fn react(&self, write: &mut Write, events: Vec<Delivery>) -> impl Future<Output = Result<()>> + Send;
}

/// A new subscriber starts with the next event.
pub async fn subscribe<S: Subscriber>(platform: &Platform, subscriber: S) -> Result<()> {
    let first = Counter(S::CURSOR).insert(LAST_EVENT.read(&platform.db).await?, platform.clock.now());
    platform.db.insert_if_absent(first).await?;
    Lag::watch(platform, Some(Counter(S::CURSOR)));
    platform.tasks.repeat(Subscription { platform: platform.clone(), subscriber });
    Ok(())
}

/// The last event that a reader outside Jishi has had. Later ones are not pruned.
pub struct Position(String);

impl Position {
    pub fn of(reader: impl std::fmt::Display) -> Self {
        Self(format!("subscriber:{reader}"))
    }

    pub fn select(&self) -> Sql {
        Sql::new("SELECT current_value FROM platform_counter WHERE name = ?").bind(&*self.0)
    }

    pub async fn set(&self, transaction: &mut Transaction, number: i64, now: Timestamp) -> Result<()> {
        let row = [self.0.as_str().into(), number.into(), now.into(), now.into()];
        transaction.replace("platform_counter (name, current_value, created_at, updated_at)", vec![row]).await
    }

    pub fn delete(&self) -> Sql {
        Sql::new("DELETE FROM platform_counter WHERE name = ?").bind(&*self.0)
    }
}

/// The last event that every subscriber has had.
pub(super) async fn slowest(db: &Database) -> Result<i64> {
    let sql = "SELECT current_value FROM platform_counter WHERE name LIKE 'subscriber:%' ORDER BY current_value LIMIT 1";
    Ok(db.one(Sql::new(sql)).await?.unwrap_or(i64::MAX))
}

struct Subscription<S> {
    platform: Platform,
    subscriber: S,
}

impl<S: Subscriber> Subscription<S> {
    /// Returns whether more may be waiting.
    async fn round(&self) -> Result<bool> {
        let (db, cursor) = (&self.platform.db, Counter(S::CURSOR));
        let (after, last) = (cursor.read(db).await?, LAST_EVENT.read(db).await?);
        if after >= last {
            return Ok(false);
        }
        let through = last.min(after + EVENTS_PER_ROUND);
        let sql = Sql::new(
            "SELECT event_type, subject, data_json, created_at FROM platform_event \
             WHERE sequence_number > ? AND sequence_number <= ? AND event_type IN",
        );
        let sql = sql.bind(after).bind(through).push_list(S::KINDS.iter().copied());
        let events: Vec<Delivery> = db.all(sql.push(" ORDER BY sequence_number")).await?;
        let mut write = self.platform.write().await?;
        if cursor.lock(&mut write).await? != after {
            // Another instance is at it.
            return Ok(false);
        }
        if !events.is_empty() {
            self.subscriber.react(&mut write, events).await?;
        }
        write.execute(cursor.set(through, self.platform.clock.now())).await?;
        write.commit().await.map(|()| through < last)
    }
}

impl<S: Subscriber> Chore for Subscription<S> {
    const NAME: &'static str = S::CURSOR;
    const PAUSE: Duration = Duration::from_millis(250);

    async fn step(&mut self) -> Result<()> {
        while retrying(|| self.round()).await? {}
        Ok(())
    }
}
