//! Sends all of a webhook's failed deliveries again. A request stores their range of ids, and the relay works it off.

use std::time::Instant;

use jishi_kernel::{Actor, FailureId, Id, Result, SinkId, boxed};
use jishi_platform::audit::Audit;
use jishi_platform::db::{Sql, Table, Transaction, retrying};
use serde_json::json;

use crate::delivery::DeliveryFailure;
use crate::failures::{self, Failure};
use crate::model::{Sink, SinkView};
use crate::webhook::{MAX_ROUND_DURATION, Webhook};
use crate::{Sinks, store};

const FAILURES_PER_ROUND: i64 = 128;

/// What one round has sent.
pub struct ResendRound {
    /// Each with its error, if it failed again.
    attempts: Vec<(Failure, Option<String>)>,
    /// Where the next round begins, if there is one.
    pub next_id: Option<FailureId>,
}

impl ResendRound {
    pub async fn record(&self, transaction: &mut Transaction, sinks: &Sinks) -> Result<()> {
        for (failure, error) in &self.attempts {
            failure.record_attempt(transaction, error.as_deref(), sinks.platform.clock.now()).await?;
        }
        Ok(())
    }
}

#[boxed]
impl Sinks {
    /// Each is tried once, oldest first, in the background. It returns the sink as it was when that began.
    pub async fn resend_all(&self, actor: &Actor, id: SinkId) -> Result<SinkView> {
        let sink = self.require(&actor.caller, id).await?;
        let platform = &self.platform;
        let newest = Sql::new("SELECT id FROM sinks_failure WHERE sink_id = ? ORDER BY id DESC LIMIT 1");
        let newest_id: Option<FailureId> = platform.db.one(newest.bind(id)).await?;
        let view = store::view(&platform.db, sink, platform.clock.now()).await?;
        if newest_id.is_none() || view.is_resending {
            return Ok(view);
        }
        retrying(|| async {
            // This ends a backoff, and takes the lease from a run that does not know of the range.
            let begin = Sink::update()
                .set(Sink::RESEND_FROM_ID, FailureId::new(1))
                .set(Sink::RESEND_TO_ID, newest_id)
                .set(Sink::DUE_AT, platform.clock.now())
                .set(Sink::LEASE_OWNER, None::<i64>)
                .and_eq(Sink::ID, id)
                .and("resend_from_id IS NULL");
            let mut write = platform.write().await?;
            if write.execute(begin).await? == 1 {
                let after = json!({"failed_deliveries": view.failed_deliveries});
                write.audit(Audit { after, ..Audit::new(actor, "sink.resent_all", view.sink.subject()) });
            }
            write.commit().await
        })
        .await?;
        Ok(SinkView { is_resending: true, ..view })
    }

    /// One at a time, which keeps their order. A receiver that is down ends the resending.
    pub(crate) async fn send_failures(&self, sink: &Sink) -> Result<ResendRound> {
        let platform = &self.platform;
        let select = failures::select(sink.id)
            .and_compare_if_some(Failure::ID, ">=", sink.resend_from_id)
            .and_compare_if_some(Failure::ID, "<=", sink.resend_to_id)
            .push(" ORDER BY id LIMIT ?")
            .bind(FAILURES_PER_ROUND);
        let waiting: Vec<Failure> = platform.db.all(select).await?;
        let webhook = Webhook::open(platform, sink, &self.settings.guard);
        let mut round = ResendRound { attempts: Vec::new(), next_id: None };
        let started = Instant::now();
        for failure in waiting {
            let error = match &webhook {
                Ok(webhook) => failure.send(platform, webhook).await.err(),
                Err(error) => Some(DeliveryFailure::from(error.clone())),
            };
            let may_go_on = error.as_ref().is_none_or(|error| error.blames_event);
            round.next_id = may_go_on.then(|| FailureId::new(failure.id.get() + 1));
            round.attempts.push((failure, error.as_ref().map(DeliveryFailure::last_error)));
            if !may_go_on || started.elapsed() >= MAX_ROUND_DURATION {
                break;
            }
        }
        Ok(round)
    }
}
