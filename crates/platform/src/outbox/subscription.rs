//! Delivers the events to one subscriber. An event that it fails on is set aside and retried: see `set_aside`.

use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Error, Result};

use super::event::EventEnum;
use super::lag::LagMonitor;
use super::registry::deliveries_of;
use super::stored_event::{EventLine, StoredEvent};
use super::subscriber::Subscriber;
use super::{set_aside, store};
use crate::Platform;
use crate::counters::{LAST_EVENT, SharedCounter};
use crate::db::retrying;
use crate::tasks::{PeriodicTask, catch_panic};

const EVENTS_PER_ROUND: i64 = 1024;
/// A subscriber that yields takes so many, once after each pause.
const EVENTS_WHILE_YIELDING: i64 = 256;
/// A round passes over so many events that its subscriber does not want, before it stores the cursor.
const MAX_SKIPPED_EVENTS: i64 = 16 * EVENTS_PER_ROUND;

/// Call it before [`Platform::serve`]. A new subscriber starts with the next event.
pub async fn subscribe<S: Subscriber>(platform: &Platform, subscriber: S) -> Result<()> {
    let cursor = SharedCounter(S::CURSOR);
    let newest = LAST_EVENT.read(&platform.db).await?;
    platform.db.insert_if_absent(cursor.insert(newest, platform.clock.now())).await?;
    LagMonitor::start(platform, Some(cursor));
    let subscriber = Arc::new(subscriber);
    platform.subscribers.add(subscriber.clone());
    platform.tasks.spawn_periodic(Subscription {
        platform: platform.clone(),
        subscriber,
        span: EVENTS_PER_ROUND,
    });
    Ok(())
}

struct Subscription<S> {
    platform: Platform,
    subscriber: Arc<S>,
    /// How many events the next round covers. A failure halves it, until a batch holds only the failing event.
    span: i64,
}

/// The events that a subscriber wants, of those numbered `after + 1` to `through`.
struct Batch {
    after: i64,
    through: i64,
    events: Vec<StoredEvent>,
    /// Whether the next round should follow without a pause.
    is_followed: bool,
}

impl<S: Subscriber> Subscription<S> {
    const CURSOR: SharedCounter = SharedCounter(S::CURSOR);

    async fn next_batch(&self) -> Result<Option<Batch>> {
        let db = &self.platform.db;
        let after = Self::CURSOR.read(db).await?;
        let newest = LAST_EVENT.read(db).await?;
        if newest <= after {
            return Ok(None);
        }
        let yields = newest - after > EVENTS_WHILE_YIELDING && self.subscriber.should_yield().await?;
        let span = if yields { self.span.min(EVENTS_WHILE_YIELDING) } else { self.span };
        let mut through = after;
        let mut events = Vec::new();
        while events.is_empty() && through < newest.min(after + MAX_SKIPPED_EVENTS) {
            let skipped = through;
            through = newest.min(skipped + span);
            let if_wanted = |number, line: &EventLine<'_>| {
                (number <= through && S::Event::TYPES.contains(&line.event_type))
                    .then(|| line.to_stored(number))
            };
            events = store::read(db, skipped, through - skipped, if_wanted).await?;
        }
        Ok(Some(Batch { after, through, events, is_followed: through < newest && !yields }))
    }

    /// Moves the cursor over the batch, and returns false if another instance has done so.
    /// With a `failure`, the events are set aside and not tried.
    async fn commit(&self, batch: &Batch, failure: Option<&Error>) -> Result<bool> {
        let platform = &self.platform;
        // Parsed first, since on SQLite every other write waits for this transaction.
        let mut deliveries = if failure.is_none() { deliveries_of(&batch.events)? } else { Vec::new() };
        let mut write = platform.write().await?;
        if Self::CURSOR.lock(&mut write).await? != batch.after {
            return Ok(false);
        }
        let blocked = set_aside::blocked_subjects(&mut write, Self::CURSOR, &batch.events).await?;
        let waiting = Vec::from_iter(
            batch.events.iter().filter(|event| failure.is_some() || blocked.contains(&event.subject)),
        );
        if !waiting.is_empty() {
            set_aside::insert(platform, &mut write, Self::CURSOR, &waiting, failure).await?;
        }
        deliveries.retain(|delivery| !blocked.contains(&delivery.subject));
        if !deliveries.is_empty() {
            catch_panic(self.subscriber.react(&mut write, deliveries)).await?;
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
                self.span = EVENTS_PER_ROUND.min(self.span * 2);
                Ok(has_moved && batch.is_followed)
            }
            Err(error) if error.is_transient() => Err(error),
            Err(error) => match batch.events.as_slice() {
                [] => Err(error),
                [event] => {
                    let has_moved = retrying(|| self.commit(&batch, Some(&error))).await?;
                    if has_moved {
                        tracing::error!(
                            subscriber = S::CURSOR,
                            event = event.event_type,
                            subject = event.subject,
                            %error,
                            "an event was set aside and will be retried"
                        );
                    }
                    Ok(has_moved)
                }
                _ => {
                    self.span = (covered.min(self.span) / 2).max(1);
                    Ok(true)
                }
            },
        }
    }
}

impl<S: Subscriber> PeriodicTask for Subscription<S> {
    const NAME: &'static str = S::CURSOR;
    const PAUSE: Duration = Duration::from_millis(250);

    async fn step(&mut self) -> Result<()> {
        while self.round().await? {}
        Ok(())
    }
}
