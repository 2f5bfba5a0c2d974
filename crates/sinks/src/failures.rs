//! Events that a webhook kept refusing. They are set aside so that the rest can go on, and can be sent again.

use std::time::Duration;

use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, Error, FailureId, Id, Result, SinkId, Timestamp, boxed};
use jishi_platform::Platform;
use jishi_platform::audit::Audit;
use jishi_platform::db::{Sql, Table, Transaction};
use jishi_platform::outbox::CloudEvent;
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::delivery::DeliveryFailure;
use crate::model::Sink;
use crate::webhook::Webhook;
use crate::{Sinks, errors};

const RETENTION: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Serialize, ToSchema, Table)]
#[table("sinks_failure")]
#[schema(as = FailedDelivery)]
pub struct Failure {
    pub id: FailureId,
    #[serde(skip)]
    pub sink_id: SinkId,
    #[serde(skip)]
    pub event_id: i64,
    #[schema(value_type = CloudEvent)]
    #[column(json, name = "event_json")]
    pub event: Value,
    pub attempts: i64,
    pub last_error: String,
    pub expires_at: Timestamp,
    pub created_at: Timestamp,
    #[serde(skip)]
    pub updated_at: Timestamp,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
pub struct Resending {
    /// If so, it has left the list.
    pub delivered: bool,
    pub error: Option<String>,
}

impl Failure {
    /// Also counts it in the metrics.
    pub(crate) fn new(platform: &Platform, sink: &Sink, event: &CloudEvent) -> Result<Self> {
        let now = platform.clock.now();
        let event_id = event.id.parse().map_err(Error::internal)?;
        let labels = [("sink_id", &*sink.id.to_string())];
        platform
            .metrics
            .counter("sink_events_set_aside", "Events that a webhook kept refusing", &labels)
            .inc();
        Ok(Self {
            id: platform.ids.next()?,
            sink_id: sink.id,
            event_id,
            event: json!(event),
            attempts: sink.attempts,
            last_error: sink.last_error.clone().unwrap_or_default(),
            expires_at: now + RETENTION,
            created_at: now,
            updated_at: now,
        })
    }

    pub(crate) async fn send(&self, platform: &Platform, webhook: &Webhook) -> Result<(), DeliveryFailure> {
        webhook.send(platform, self.event_id, self.event.to_string()).await
    }

    /// Stores how an attempt to send it again went.
    pub(crate) async fn record_attempt(
        &self,
        transaction: &mut Transaction,
        error: Option<&str>,
        now: Timestamp,
    ) -> Result<()> {
        let record = match error {
            None => {
                // The sink's error is that of an event that was set aside, unless the next event fails too.
                let recover =
                    Sink::update().set(Sink::LAST_ERROR, None::<String>).and_eq(Sink::ID, self.sink_id);
                transaction.execute(recover.and("attempts = 0")).await?;
                Self::delete()
            }
            Some(cause) => Self::update()
                .push(" SET attempts = attempts + 1")
                .set(Self::LAST_ERROR, cause)
                .set(Self::UPDATED_AT, now),
        };
        transaction.execute(record.and_eq(Self::ID, self.id)).await.map(drop)
    }
}

pub(crate) fn select(sink_id: SinkId) -> Sql {
    Failure::select().and_eq(Failure::SINK_ID, sink_id)
}

#[boxed]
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
            .and_compare(Failure::ID, ">", FailureId::new(page.last.unwrap_or(0)))
            .push(" ORDER BY id LIMIT ?")
            .bind(page.rows_to_fetch());
        Ok(page.page(self.platform.db.all(sql).await?, |failure: &Failure| failure.id.get()))
    }

    /// Like [`Self::list_failures`], with the newest first.
    pub async fn list_newest_failures(
        &self,
        caller: &Caller,
        id: SinkId,
        query: PageQuery,
    ) -> Result<Page<Failure>> {
        self.require(caller, id).await?;
        let page = query.check(STAFF_MAX_LIMIT)?;
        let sql = select(id)
            .and_compare(Failure::ID, "<", FailureId::new(page.last.unwrap_or(i64::MAX)))
            .push(" ORDER BY id DESC LIMIT ?")
            .bind(page.rows_to_fetch());
        Ok(page.page(self.platform.db.all(sql).await?, |failure: &Failure| failure.id.get()))
    }

    /// Sends the event at once, and so out of its order.
    pub async fn resend(&self, actor: &Actor, id: SinkId, failure_id: FailureId) -> Result<Resending> {
        let sink = self.require(&actor.caller, id).await?;
        let platform = &self.platform;
        let failure: Option<Failure> = platform.db.one(select(id).and_eq(Failure::ID, failure_id)).await?;
        let failure = failure.ok_or_else(errors::no_failed_delivery)?;
        let sending =
            async { failure.send(platform, &Webhook::open(platform, &sink, &self.settings.guard)?).await };
        let error = sending.await.err().as_ref().map(DeliveryFailure::last_error);
        let delivered = error.is_none();
        let mut write = platform.write().await?;
        failure.record_attempt(&mut write, error.as_deref(), platform.clock.now()).await?;
        let after = json!({"event_id": failure.event_id.to_string(), "delivered": delivered});
        write.audit(Audit { after, ..Audit::new(actor, "sink.resent", sink.subject()) });
        write.commit().await.map(|()| Resending { delivered, error })
    }
}
