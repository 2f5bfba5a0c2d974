//! Events that a subscriber failed on. They are copied here, so that it can go on and the outbox can be pruned.
//!
//! They are retried until they succeed or an administrator discards them. Later events of the same subject wait
//! behind them: a refund must not overtake the payment whose points it takes back.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use jishi_kernel::input::Reason;
use jishi_kernel::{Actor, Caller, Error, Permission, Result, Timestamp, boxed};
use serde::Serialize;
use serde_json::json;

use super::registry::DynSubscriber;
use super::stored_event::StoredEvent;
use crate::audit::Audit;
use crate::counters::SharedCounter;
use crate::db::{Database, Sql, Table, Transaction, retrying};
use crate::jobs::Job;
use crate::{Platform, errors};

const MAX_ERROR_CHARS: usize = 500;

#[derive(Table)]
#[table("platform_failed_event")]
struct FailedEventRow {
    id: i64,
    /// The name of its cursor.
    subscriber: String,
    #[column(flatten)]
    event: StoredEvent,
    attempts: i64,
    last_error: Option<String>,
    created_at: Timestamp,
    updated_at: Timestamp,
}

pub(super) async fn count(db: &Database, cursor: SharedCounter) -> Result<i64> {
    let sql = Sql::new("SELECT COUNT(*) FROM platform_failed_event WHERE subscriber = ?");
    Ok(db.one(sql.bind(cursor.0)).await?.unwrap_or(0))
}

/// Those subjects of `events` that have an event set aside. The caller holds the lock of the cursor.
pub(super) async fn blocked_subjects(
    transaction: &mut Transaction,
    cursor: SharedCounter,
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
    cursor: SharedCounter,
    events: &[&StoredEvent],
    error: Option<&Error>,
) -> Result<()> {
    let now = platform.clock.now();
    let mut rows = Vec::with_capacity(events.len());
    for event in events {
        rows.push(FailedEventRow {
            id: platform.ids.next_raw()?,
            subscriber: cursor.0.to_owned(),
            event: (*event).clone(),
            attempts: error.is_some().into(),
            last_error: error.map(error_text),
            created_at: now,
            updated_at: now,
        });
    }
    transaction.insert_rows::<FailedEventRow>(&rows).await
}

fn error_text(error: &Error) -> String {
    error.to_string().chars().take(MAX_ERROR_CHARS).collect()
}

/// The job fails as long as any event fails, so that the console shows the cause.
pub(crate) fn retrying_job() -> Job {
    Job::new("platform.retry_events", Duration::from_secs(15), |platform| async move {
        let mut outcome = Ok(());
        for subscriber in platform.subscribers.all() {
            outcome = outcome.and(retry_all(&platform, &*subscriber).await);
        }
        outcome
    })
}

/// Events with the fewest attempts go first, so those that always fail do not block the others. The run ends after
/// a page with a failure, so a fault that hits every event costs little.
async fn retry_all(platform: &Platform, subscriber: &dyn DynSubscriber) -> Result<()> {
    loop {
        let page = Sql::new(
            "SELECT subject FROM platform_failed_event WHERE subscriber = ? ORDER BY attempts LIMIT 100",
        );
        let subjects: Vec<String> = platform.db.all(page.bind(subscriber.cursor().0)).await?;
        if subjects.is_empty() {
            return Ok(());
        }
        let mut outcome = Ok(());
        for subject in BTreeSet::from_iter(subjects) {
            outcome = outcome.and(retry_subject(platform, subscriber, &subject).await);
        }
        outcome?;
    }
}

async fn retry_subject(platform: &Platform, subscriber: &dyn DynSubscriber, subject: &str) -> Result<()> {
    let error = loop {
        match retrying(|| retry_first(platform, subscriber, subject)).await {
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
    platform.db.execute(record.bind(subscriber.cursor().0).bind(subject)).await?;
    Err(Error::Internal(format!("{} fails on an event of {subject}: {error}", subscriber.cursor().0)))
}

/// Returns whether the subject had an event.
async fn retry_first(platform: &Platform, subscriber: &dyn DynSubscriber, subject: &str) -> Result<bool> {
    let cursor = subscriber.cursor();
    let mut write = platform.write().await?;
    cursor.lock(&mut write).await?;
    let first = FailedEventRow::select()
        .and_eq(FailedEventRow::SUBSCRIBER, cursor.0)
        .and_eq(StoredEvent::SUBJECT, subject)
        .push(" ORDER BY sequence_number LIMIT 1");
    let Some(row) = write.one::<FailedEventRow>(first.for_update()).await? else { return Ok(false) };
    subscriber.deliver(&mut write, &row.event).await?;
    write.execute(FailedEventRow::delete().and_eq(FailedEventRow::ID, row.id)).await?;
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

impl From<FailedEventRow> for FailedEvent {
    fn from(row: FailedEventRow) -> Self {
        Self {
            id: row.id.to_string(),
            subscriber: row.subscriber.trim_start_matches("subscriber:").to_owned(),
            event_type: row.event.event_type,
            subject: row.event.subject,
            attempts: row.attempts,
            last_error: row.last_error,
            created_at: row.created_at,
        }
    }
}

/// The oldest hundred.
#[boxed]
pub async fn list_failed(platform: &Platform, caller: &Caller) -> Result<Vec<FailedEvent>> {
    caller.require(Permission::ManageSystem)?;
    let select = FailedEventRow::select().push(" ORDER BY id LIMIT 100");
    let rows: Vec<FailedEventRow> = platform.db.all(select).await?;
    Ok(rows.into_iter().map(FailedEvent::from).collect())
}

/// The event will never have its effect. Those that wait behind it go on.
#[boxed]
pub async fn discard_failed(platform: &Platform, actor: &Actor, id: i64, reason: Reason) -> Result<()> {
    actor.caller.require(Permission::ManageSystem)?;
    let reason = reason.check()?;
    retrying(|| async {
        let mut write = platform.write().await?;
        let find = FailedEventRow::select().and_eq(FailedEventRow::ID, id).for_update();
        let row = write.one::<FailedEventRow>(find).await?;
        let event = FailedEvent::from(row.ok_or_else(errors::no_failed_event)?);
        write.execute(FailedEventRow::delete().and_eq(FailedEventRow::ID, id)).await?;
        write.audit(Audit {
            reason: Some(reason.clone()),
            before: json!({"subscriber": event.subscriber, "event": event.event_type, "subject": event.subject}),
            ..Audit::new(actor, "event.discarded", format!("failed-events/{id}"))
        });
        write.commit().await
    })
    .await
}
