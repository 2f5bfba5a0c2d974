//! Events that a subscriber failed on. They are copied here, so that it can go on and the outbox can be pruned.
//!
//! They are retried until they succeed or an administrator discards them. Later events of the same subject wait
//! behind them: a refund must not overtake the payment whose points it takes back.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use jishi_kernel::input::Reason;
use jishi_kernel::{Actor, Caller, Error, Permission, Result, Timestamp};
use serde::Serialize;
use serde_json::json;

use super::subscriber::{Reactor, StoredEvent};
use crate::Platform;
use crate::audit::Audit;
use crate::counters::Counter;
use crate::db::{Database, FromRow, Row, Sql, Transaction, retrying};
use crate::jobs::Job;

const MAX_ERROR_CHARS: usize = 500;

pub(super) async fn count(db: &Database, cursor: Counter) -> Result<i64> {
    let sql = Sql::new("SELECT COUNT(*) FROM platform_failed_event WHERE subscriber = ?");
    Ok(db.one(sql.bind(cursor.0)).await?.unwrap_or(0))
}

/// Those subjects of `events` that have an event set aside. The caller holds the lock of the cursor.
pub(super) async fn blocked_subjects(
    transaction: &mut Transaction,
    cursor: Counter,
    events: &[StoredEvent],
) -> Result<HashSet<String>> {
    let any = Sql::new("SELECT id FROM platform_failed_event WHERE subscriber = ? LIMIT 1");
    if events.is_empty() || transaction.one::<i64>(any.bind(cursor.0)).await?.is_none() {
        return Ok(HashSet::new());
    }
    let sql =
        Sql::new("SELECT DISTINCT subject FROM platform_failed_event WHERE subscriber = ? AND subject IN");
    let sql = sql.bind(cursor.0).push_list(events.iter().map(|event| event.subject.as_str()));
    Ok(transaction.all(sql).await?.into_iter().collect())
}

/// Without an `error`, the events only wait behind an earlier one.
pub(super) async fn insert(
    platform: &Platform,
    transaction: &mut Transaction,
    cursor: Counter,
    events: &[&StoredEvent],
    error: Option<&Error>,
) -> Result<()> {
    let now = platform.clock.now();
    let mut rows = Vec::with_capacity(events.len());
    for event in events {
        rows.push([
            platform.ids.next_raw()?.into(),
            cursor.0.into(),
            event.number.into(),
            event.kind.as_str().into(),
            event.subject.as_str().into(),
            event.data_json.as_str().into(),
            event.at.into(),
            i64::from(error.is_some()).into(),
            error.map(error_text).into(),
            now.into(),
            now.into(),
        ]);
    }
    let target = "platform_failed_event (id, subscriber, sequence_number, event_type, subject, data_json, \
                  occurred_at, attempts, last_error, created_at, updated_at)";
    transaction.insert(target, rows).await
}

fn error_text(error: &Error) -> String {
    error.to_string().chars().take(MAX_ERROR_CHARS).collect()
}

/// The job fails while an event does, so the console shows the cause.
pub(crate) fn retrying_job() -> Job {
    Job::new("platform.retry_events", Duration::from_secs(15), |platform| async move {
        let mut outcome = Ok(());
        for reactor in platform.subscribers.all() {
            outcome = outcome.and(retry_all(&platform, &*reactor).await);
        }
        outcome
    })
}

/// Those with the fewest attempts go first, and a page with a failure is the last of the run. So a fault that
/// hits every event costs little, and events that always fail do not keep others from their turn.
async fn retry_all(platform: &Platform, reactor: &dyn Reactor) -> Result<()> {
    loop {
        let page = Sql::new(
            "SELECT subject FROM platform_failed_event WHERE subscriber = ? ORDER BY attempts LIMIT 100",
        );
        let subjects: Vec<String> = platform.db.all(page.bind(reactor.cursor().0)).await?;
        if subjects.is_empty() {
            return Ok(());
        }
        let mut outcome = Ok(());
        for subject in BTreeSet::from_iter(subjects) {
            outcome = outcome.and(retry_subject(platform, reactor, &subject).await);
        }
        outcome?;
    }
}

async fn retry_subject(platform: &Platform, reactor: &dyn Reactor, subject: &str) -> Result<()> {
    let error = loop {
        match retrying(|| retry_first(platform, reactor, subject)).await {
            Ok(true) => {}
            Ok(false) => return Ok(()),
            Err(error) => break error,
        }
    };
    let record = Sql::new(
        "UPDATE platform_failed_event SET attempts = attempts + 1, last_error = ?, updated_at = ? \
         WHERE subscriber = ? AND subject = ?",
    );
    let record = record.bind(error_text(&error)).bind(platform.clock.now());
    platform.db.execute(record.bind(reactor.cursor().0).bind(subject)).await?;
    Err(Error::Internal(format!("{} fails on an event of {subject}: {error}", reactor.cursor().0)))
}

/// Returns whether the subject had an event.
async fn retry_first(platform: &Platform, reactor: &dyn Reactor, subject: &str) -> Result<bool> {
    let cursor = reactor.cursor();
    let mut write = platform.write().await?;
    cursor.lock(&mut write).await?;
    let first = Sql::new(
        "SELECT sequence_number, event_type, subject, data_json, occurred_at FROM platform_failed_event \
         WHERE subscriber = ? AND subject = ? ORDER BY sequence_number LIMIT 1",
    );
    let Some(event) = write.one::<StoredEvent>(first.bind(cursor.0).bind(subject).for_update()).await? else {
        return Ok(false);
    };
    reactor.react(&mut write, &[&event]).await?;
    let delete = Sql::new(
        "DELETE FROM platform_failed_event WHERE subscriber = ? AND subject = ? AND sequence_number = ?",
    );
    write.execute(delete.bind(cursor.0).bind(subject).bind(event.number)).await?;
    write.commit().await.map(|()| true)
}

/// An event that was set aside, as an administrator sees it.
#[derive(Serialize)]
pub struct FailedEvent {
    pub id: String,
    pub subscriber: String,
    pub event_type: String,
    pub subject: String,
    pub attempts: i64,
    pub last_error: Option<String>,
    pub created_at: Timestamp,
}

impl FromRow for FailedEvent {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get::<i64>("id")?.to_string(),
            subscriber: row.get::<String>("subscriber")?.trim_start_matches("subscriber:").to_owned(),
            event_type: row.get("event_type")?,
            subject: row.get("subject")?,
            attempts: row.get("attempts")?,
            last_error: row.optional("last_error")?,
            created_at: row.get("created_at")?,
        })
    }
}

fn select_failed() -> Sql {
    Sql::new(
        "SELECT id, subscriber, event_type, subject, attempts, last_error, created_at FROM platform_failed_event",
    )
}

/// The oldest hundred.
pub async fn list_failed(platform: &Platform, caller: &Caller) -> Result<Vec<FailedEvent>> {
    caller.require(Permission::ManageSystem)?;
    platform.db.all(select_failed().push(" ORDER BY id LIMIT 100")).await
}

/// The event will never have its effect. Those that wait behind it go on.
pub async fn discard_failed(platform: &Platform, actor: &Actor, id: i64, reason: Reason) -> Result<()> {
    actor.caller.require(Permission::ManageSystem)?;
    let reason = reason.check()?;
    retrying(|| async {
        let mut write = platform.write().await?;
        let event = write.one(select_failed().push(" WHERE id = ?").bind(id).for_update()).await?;
        let event: FailedEvent = event.ok_or(Error::NotFound("no such failed event".into()))?;
        write.execute(Sql::new("DELETE FROM platform_failed_event WHERE id = ?").bind(id)).await?;
        write.audit(Audit {
            reason: Some(reason.clone()),
            before: json!({"subscriber": event.subscriber, "event": event.event_type, "subject": event.subject}),
            ..Audit::new(actor, "event.discarded", format!("failed-events/{id}"))
        });
        write.commit().await
    })
    .await
}
