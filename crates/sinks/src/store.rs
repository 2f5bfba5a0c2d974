use jishi_kernel::{Error, Id, Result, SinkId, Timestamp};
use jishi_platform::db::{Database, FromRow, Row, Sql, Transaction};
use jishi_platform::outbox;
use serde_json::json;

use crate::SinkView;
use crate::model::{Kind, Sink, Status};

pub fn not_found() -> Error {
    Error::NotFound("no such sink".into())
}

pub fn select_all() -> Sql {
    Sql::new(
        "SELECT id, name, kind, url, signing_secret, event_types_json, status, attempts, last_error, due_at, version, \
         created_at, updated_at FROM sinks_sink",
    )
}

pub fn select(id: SinkId) -> Sql {
    select_all().push(" WHERE id = ?").bind(id.get())
}

impl FromRow for Sink {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.id("id")?,
            name: row.get("name")?,
            kind: row.variant("kind", &Kind::ALL, |kind| kind as i64)?,
            url: row.optional("url")?,
            secret: row.optional("signing_secret")?,
            event_types: row.json("event_types_json")?,
            status: row.variant("status", &[Status::Active, Status::Paused], |status| status as i64)?,
            attempts: row.get("attempts")?,
            last_error: row.optional("last_error")?,
            due_at: row.get("due_at")?,
            version: row.get("version")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
        })
    }
}

/// Also takes the lease from a run that is under way, which would go on by the old terms.
pub async fn put(transaction: &mut Transaction, sink: &Sink) -> Result<()> {
    let target = "sinks_sink (id, name, kind, url, signing_secret, event_types_json, status, attempts, last_error, due_at, \
                  version, created_at, updated_at)";
    let row = [
        sink.id.get().into(),
        sink.name.as_str().into(),
        (sink.kind as i64).into(),
        sink.url.as_deref().into(),
        sink.secret.as_deref().into(),
        json!(sink.event_types).to_string().into(),
        (sink.status as i64).into(),
        sink.attempts.into(),
        sink.last_error.as_deref().into(),
        sink.due_at.into(),
        sink.version.into(),
        sink.created_at.into(),
        sink.updated_at.into(),
    ];
    if sink.version == 1 {
        transaction.insert(target, vec![row]).await
    } else {
        transaction.replace(target, vec![row]).await
    }
}

/// `newest` is the number of the last event.
pub async fn view(db: &Database, sink: Sink, newest: i64, now: Timestamp) -> Result<SinkView> {
    let position = db.one(sink.position().select()).await?.unwrap_or(newest);
    let next = if position < newest { outbox::after(db, position, 1).await?.pop() } else { None };
    let lag_seconds = next.map_or(0, |event| (now.as_seconds() - event.time.as_seconds()).max(0));
    Ok(SinkView { sink, cursor: position.into(), lag_events: (newest - position).max(0), lag_seconds })
}
