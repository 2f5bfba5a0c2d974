//! Reactions to events inside Jishi.
//!
//! A subscriber's cursor moves in the transaction of its reactions, so each event has its effect once, on
//! whichever instance gets to it first. An event that it fails on is set aside and retried: see `set_aside`.

use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::future::BoxFuture;
use jishi_kernel::{Error, Result, Timestamp};
use parking_lot::Mutex;
use serde_json::Value;

use super::lag::Lag;
use super::set_aside;
use crate::counters::{Counter, LAST_EVENT};
use crate::db::{FromRow, Row, Sql, Transaction, retrying};
use crate::tasks::{Chore, catching_panics};
use crate::{Platform, Write};

const EVENTS_PER_ROUND: i64 = 1024;

pub struct Delivery {
    pub kind: String,
    pub subject: String,
    pub at: Timestamp,
    pub data: Value,
}

/// Its data is not parsed yet, so that an unreadable event can be set aside too.
pub(super) struct StoredEvent {
    pub number: i64,
    pub kind: String,
    pub subject: String,
    pub data_json: String,
    pub at: Timestamp,
}

impl FromRow for StoredEvent {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            number: row.get("sequence_number")?,
            kind: row.get("event_type")?,
            subject: row.get("subject")?,
            data_json: row.get("data_json")?,
            at: row.get("occurred_at")?,
        })
    }
}

impl StoredEvent {
    fn parse(&self) -> Result<Delivery> {
        let data = serde_json::from_str(&self.data_json).map_err(Error::internal)?;
        Ok(Delivery { kind: self.kind.clone(), subject: self.subject.clone(), at: self.at, data })
    }
}

pub trait Subscriber: Send + Sync + 'static {
    /// Its row in `platform_counter`, which starts with `subscriber:`.
    const CURSOR: &'static str;
    const KINDS: &'static [&'static str];

    /// The events of one subject are in order. After an error they come again.
    fn react(&self, write: &mut Write, events: Vec<Delivery>) -> impl Future<Output = Result<()>> + Send;
}

/// A [`Subscriber`] of any type.
pub(super) trait Reactor: Send + Sync {
    fn cursor(&self) -> Counter;

    fn react<'a>(&'a self, write: &'a mut Write, events: &'a [&'a StoredEvent]) -> BoxFuture<'a, Result<()>>;
}

impl<S: Subscriber> Reactor for S {
    fn cursor(&self) -> Counter {
        Counter(S::CURSOR)
    }

    fn react<'a>(&'a self, write: &'a mut Write, events: &'a [&'a StoredEvent]) -> BoxFuture<'a, Result<()>> {
        Box::pin(catching_panics(async move {
            let deliveries = events.iter().map(|event| event.parse()).collect::<Result<_>>()?;
            Subscriber::react(self, write, deliveries).await
        }))
    }
}

/// The subscribers of this process. They hold the platform, so it holds them weakly.
#[derive(Default)]
pub(crate) struct Subscribers(Mutex<Vec<(Counter, Weak<dyn Reactor>)>>);

impl Subscribers {
    pub(super) fn all(&self) -> Vec<Arc<dyn Reactor>> {
        self.0.lock().iter().filter_map(|(_, reactor)| reactor.upgrade()).collect()
    }

    fn has_cursor(&self, name: &str) -> bool {
        self.0.lock().iter().any(|(cursor, _)| cursor.0 == name)
    }
}

/// Call it before [`Platform::serve`]. A new subscriber starts with the next event.
pub async fn subscribe<S: Subscriber>(platform: &Platform, subscriber: S) -> Result<()> {
    let first = Counter(S::CURSOR).insert(LAST_EVENT.read(&platform.db).await?, platform.clock.now());
    platform.db.insert_if_absent(first).await?;
    Lag::watch(platform, Some(Counter(S::CURSOR)));
    let subscriber = Arc::new(subscriber);
    let reactor: Arc<dyn Reactor> = subscriber.clone();
    platform.subscribers.0.lock().push((reactor.cursor(), Arc::downgrade(&reactor)));
    platform.tasks.repeat(Subscription { platform: platform.clone(), subscriber, span: EVENTS_PER_ROUND });
    Ok(())
}

/// The last event that a reader outside Jishi has had. Later ones are not pruned.
pub struct Position(String);

impl Position {
    /// `reader` is a path, such as `sinks/7`. The slash tells its row from a subscriber's.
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

/// The last event that every reader has had. The cursor of a subscriber that this release lacks does not count.
pub(super) async fn slowest(platform: &Platform) -> Result<i64> {
    let sql = Sql::new("SELECT name, current_value FROM platform_counter WHERE name LIKE 'subscriber:%'");
    let cursors: Vec<(String, i64)> = platform.db.all(sql).await?;
    let in_use =
        cursors.iter().filter(|(name, _)| name.contains('/') || platform.subscribers.has_cursor(name));
    Ok(in_use.map(|(_, number)| *number).min().unwrap_or(i64::MAX))
}

struct Subscription<S> {
    platform: Platform,
    subscriber: Arc<S>,
    /// How far the next round goes. A failure halves it, until the bad event stands alone.
    span: i64,
}

/// The events that a subscriber wants, of those numbered `after + 1` to `through`.
struct Batch {
    after: i64,
    through: i64,
    events: Vec<StoredEvent>,
}

impl<S: Subscriber> Subscription<S> {
    const CURSOR: Counter = Counter(S::CURSOR);

    async fn next_batch(&self) -> Result<Option<Batch>> {
        let db = &self.platform.db;
        let after = Self::CURSOR.read(db).await?;
        let through = LAST_EVENT.read(db).await?.min(after + self.span);
        if through <= after {
            return Ok(None);
        }
        let sql = Sql::new(
            "SELECT sequence_number, event_type, subject, data_json, created_at AS occurred_at FROM platform_event \
             WHERE sequence_number > ? AND sequence_number <= ? AND event_type IN",
        );
        let sql = sql.bind(after).bind(through).push_list(S::KINDS.iter().copied());
        let events = db.all(sql.push(" ORDER BY sequence_number")).await?;
        Ok(Some(Batch { after, through, events }))
    }

    /// Moves the cursor over the batch, and returns false if another instance has done so.
    /// With a `failure`, the events are set aside and not tried.
    async fn commit(&self, batch: &Batch, failure: Option<&Error>) -> Result<bool> {
        let platform = &self.platform;
        let mut write = platform.write().await?;
        if Self::CURSOR.lock(&mut write).await? != batch.after {
            return Ok(false);
        }
        let blocked = set_aside::blocked_subjects(&mut write, Self::CURSOR, &batch.events).await?;
        let (waiting, ready): (Vec<_>, Vec<_>) =
            batch.events.iter().partition(|event| failure.is_some() || blocked.contains(&event.subject));
        if !waiting.is_empty() {
            set_aside::insert(platform, &mut write, Self::CURSOR, &waiting, failure).await?;
        }
        if !ready.is_empty() {
            Reactor::react(&*self.subscriber, &mut write, &ready).await?;
        }
        write.execute(Self::CURSOR.set(batch.through, platform.clock.now())).await?;
        write.commit().await.map(|()| true)
    }

    /// Returns whether more may be waiting.
    async fn round(&mut self) -> Result<bool> {
        let Some(batch) = self.next_batch().await? else { return Ok(false) };
        let covered = batch.through - batch.after;
        match retrying(|| self.commit(&batch, None)).await {
            Ok(has_moved) => {
                let was_full = covered == self.span;
                self.span = EVENTS_PER_ROUND.min(self.span * 2);
                Ok(has_moved && was_full)
            }
            Err(error) if error.is_transient() => Err(error),
            Err(error) => match batch.events.as_slice() {
                [] => Err(error),
                [event] => {
                    let has_moved = retrying(|| self.commit(&batch, Some(&error))).await?;
                    if has_moved {
                        tracing::error!(
                            subscriber = S::CURSOR,
                            event = event.kind,
                            subject = event.subject,
                            %error,
                            "an event was set aside and will be retried"
                        );
                    }
                    Ok(has_moved)
                }
                _ => {
                    self.span = (covered / 2).max(1);
                    Ok(true)
                }
            },
        }
    }
}

impl<S: Subscriber> Chore for Subscription<S> {
    const NAME: &'static str = S::CURSOR;
    const PAUSE: Duration = Duration::from_millis(250);

    async fn step(&mut self) -> Result<()> {
        while self.round().await? {}
        Ok(())
    }
}
