//! Events that a webhook kept refusing. They are set aside so that the rest can go on, and can be sent again.

use std::time::Duration;

use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, Error, Id, Result, SinkId, Timestamp};
use jishi_platform::Platform;
use jishi_platform::audit::Audit;
use jishi_platform::db::{FromRow, Row, Sql};
use jishi_platform::outbox::CloudEvent;
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::Sinks;
use crate::model::Sink;
use crate::relay::MAX_ERROR_CHARS;
use crate::webhook::Webhook;

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

// SHIM
pub use jishi_kernel::FailureId;

#[derive(Serialize, ToSchema)]
#[schema(as = FailedDelivery)]
pub struct Failure {
    pub id: FailureId,
    #[serde(skip)]
    pub event_id: i64,
    #[schema(value_type = CloudEvent)]
    pub event: Value,
    pub attempts: i64,
    pub last_error: String,
    pub expires_at: Timestamp,
    pub created_at: Timestamp,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
pub struct Resending {
    /// If so, it has left the list.
    pub delivered: bool,
    pub error: Option<String>,
}

impl FromRow for Failure {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.id("id")?,
            event_id: row.get("event_id")?,
            event: row.json("event_json")?,
            attempts: row.get("attempts")?,
            last_error: row.get("last_error")?,
            expires_at: row.get("expires_at")?,
            created_at: row.get("created_at")?,
        })
    }
}

fn select(sink_id: SinkId) -> Sql {
    Sql::new("SELECT id, event_id, event_json, attempts, last_error, expires_at, created_at FROM sinks_failure WHERE sink_id = ?").bind(sink_id.get())
}

pub fn insert(platform: &Platform, sink: &Sink, event: &CloudEvent) -> Result<Sql> {
    let (now, event_id) = (platform.clock.now(), event.id.parse::<i64>().map_err(Error::internal)?);
    let labels = [("sink_id", &*sink.id.to_string())];
    platform.metrics.counter("sink_events_set_aside", "Events that a webhook kept refusing", &labels).inc();
    let sql = Sql::new(
        "INSERT INTO sinks_failure (id, sink_id, event_id, event_json, attempts, last_error, expires_at, created_at, \
         updated_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
    );
    let sql =
        sql.bind(platform.ids.next_raw()?).bind(sink.id.get()).bind(event_id).bind(json!(event).to_string());
    Ok(sql.bind(sink.attempts).bind(sink.last_error.as_deref()).bind(now + KEPT_FOR).bind(now).bind(now))
}

impl Sinks {
    /// Oldest first.
    pub async fn list_failures(
        &self,
        caller: &Caller,
        id: SinkId,
        query: PageQuery,
    ) -> Result<Page<Failure>> {
        self.require(caller, id).await?;
        let page = query.check(STAFF_MAX_LIMIT)?;
        let sql = select(id)
            .push(" AND id > ? ORDER BY id LIMIT ?")
            .bind(page.last.unwrap_or(0))
            .bind(page.rows_to_fetch());
        Ok(page.page(self.platform.db.all(sql).await?, |failure: &Failure| failure.id.get()))
    }

    /// At once, and so out of its order.
    pub async fn resend(&self, actor: &Actor, id: SinkId, failure_id: FailureId) -> Result<Resending> {
        let (sink, platform) = (self.require(&actor.caller, id).await?, &self.platform);
        let failure =
            platform.db.one::<Failure>(select(id).push(" AND id = ?").bind(failure_id.get())).await?;
        let failure = failure.ok_or(Error::NotFound("no such failed delivery".into()))?;
        let sent = async {
            Webhook::open(&self.platform, &sink, &self.settings.guard)?
                .send(platform, failure.event_id, failure.event.to_string())
                .await
        };
        let error =
            sent.await.err().map(|setback| String::from_iter(setback.cause.chars().take(MAX_ERROR_CHARS)));
        let record = match &error {
            None => Sql::new("DELETE FROM sinks_failure"),
            Some(cause) => {
                let sql = Sql::new(
                    "UPDATE sinks_failure SET attempts = attempts + 1, last_error = ?, updated_at = ?",
                );
                sql.bind(cause.as_str()).bind(platform.clock.now())
            }
        };
        let (mut write, delivered) = (platform.write().await?, error.is_none());
        write.execute(record.push(" WHERE id = ?").bind(failure_id.get())).await?;
        let after = json!({"event_id": failure.event_id.to_string(), "delivered": delivered});
        write.audit(Audit { after, ..Audit::new(actor, "sink.resent", sink.subject()) });
        write.commit().await.map(|()| Resending { delivered, error })
    }
}
