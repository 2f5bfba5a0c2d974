//! Events: rows written in the transaction that caused them, then numbered, then read.

mod event;
mod feed;
mod lag;
mod pruning;
mod sequencer;
mod set_aside;
mod subscriber;

use jishi_kernel::{Result, Timestamp};
use serde_json::Value as Json;

pub use self::event::{Event, EventEnum, NewEvent};
pub use self::feed::{CloudEvent, EventPage, after, list, newest_cursor, positions};
pub(crate) use self::pruning::pruning;
pub(crate) use self::sequencer::keep_numbering;
pub use self::sequencer::number_committed;
pub(crate) use self::set_aside::retrying_job;
pub use self::set_aside::{FailedEvent, discard_failed, list_failed};
pub(crate) use self::subscriber::Subscribers;
pub use self::subscriber::{Delivery, Position, Subscriber, subscribe};
use crate::Ids;
use crate::cache::Invalidation;
use crate::db::{Database, Sql, Transaction};

// SHIM: emit a type of the crate `events`, and call `write.invalidate`
impl NewEvent {
    pub fn new(event_type: &'static str, subject: String, at: Timestamp, data: Json) -> Self {
        Self { event_type, subject, data_json: data.to_string(), time: Some(at), invalidations: Vec::new() }
    }

    pub fn invalidating(mut self, invalidation: Invalidation) -> Self {
        self.invalidations.push(invalidation);
        self
    }
}

/// Returns the id of one of the events, if there are any.
pub(crate) async fn insert(
    transaction: &mut Transaction,
    ids: &Ids,
    events: Vec<NewEvent>,
) -> Result<Option<i64>> {
    let mut last_id = None;
    let mut rows = Vec::with_capacity(events.len());
    for event in events {
        last_id = Some(ids.next_raw()?);
        let invalidations =
            (!event.invalidations.is_empty()).then(|| Invalidation::encode(&event.invalidations));
        rows.push([
            last_id.into(),
            event.event_type.into(),
            event.subject.into(),
            event.data_json.into(),
            invalidations.into(),
            event.time.into(),
        ]);
    }
    transaction
        .insert("platform_event (id, event_type, subject, data_json, invalidations, created_at)", rows)
        .await?;
    Ok(last_id)
}

/// The locking read waits for the event's transaction, should it still be open.
pub(crate) async fn was_committed(db: &Database, event_id: i64) -> Result<bool> {
    let find = Sql::new("SELECT id FROM platform_event WHERE id = ?").bind(event_id).for_update();
    Ok(db.begin().await?.one::<i64>(find).await?.is_some())
}

/// The invalidations of the events numbered `after + 1` to `through`.
pub(crate) async fn invalidations(db: &Database, after: i64, through: i64) -> Result<Vec<Invalidation>> {
    let sql = Sql::new(
        "SELECT invalidations FROM platform_event \
         WHERE sequence_number > ? AND sequence_number <= ? AND invalidations IS NOT NULL",
    );
    let lists: Vec<String> = db.all(sql.bind(after).bind(through)).await?;
    Ok(lists.iter().flat_map(|list| Invalidation::decode(list)).collect())
}
