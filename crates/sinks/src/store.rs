//! Reads sinks and their lag.

use jishi_kernel::{Result, SinkId, Timestamp};
use jishi_platform::db::{Database, Sql, Table};
use jishi_platform::outbox;

use crate::errors;
use crate::model::{Sink, SinkView};

pub fn select(id: SinkId) -> Sql {
    Sink::select().and_eq(Sink::ID, id)
}

pub async fn require(db: &Database, id: SinkId) -> Result<Sink> {
    db.one(select(id)).await?.ok_or_else(errors::no_sink)
}

/// `newest` is the number of the last event.
pub async fn view(db: &Database, sink: Sink, newest: i64, now: Timestamp) -> Result<SinkView> {
    let position = db.one(sink.position().select()).await?.unwrap_or(newest);
    let next = if position < newest { outbox::after(db, position, 1).await?.pop() } else { None };
    let lag_seconds = next.map_or(0, |event| (now.as_seconds() - event.time.as_seconds()).max(0));
    Ok(SinkView { sink, cursor: position.into(), lag_events: (newest - position).max(0), lag_seconds })
}
