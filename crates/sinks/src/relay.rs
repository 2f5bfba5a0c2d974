//! Moves each sink along the outbox. The position is stored after the delivery, so a crash repeats and never loses.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Error, Id, Result, SinkId, Timestamp};
use jishi_platform::db::Sql;
use jishi_platform::metrics::Gauge;
use jishi_platform::outbox::{self, CloudEvent};
use jishi_platform::tasks::Chore;
use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::brokers::Broker;
use crate::model::{Kind, Sink, Status};
use crate::webhook::Webhook;
use crate::{Sinks, failures, store};

/// Longer than a round can take.
const LEASE: Duration = Duration::from_secs(30);
const EVENTS_PER_ROUND: i64 = 512;
pub const MAX_ERROR_CHARS: usize = 500;

/// What went wrong with the first event that was not delivered.
pub struct Setback {
    pub cause: String,
    /// After so many attempts the event is set aside. `None` tries for ever.
    pub patience: Option<i64>,
    /// The receiver wants no more.
    pub is_gone: bool,
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self { cause: error.to_string(), patience: None, is_gone: false }
    }
}

/// How many events, from the first, were delivered. Without a setback, the rest simply did not have their turn.
pub type Progress = (usize, Option<Setback>);

enum Outlet {
    Webhook(Box<Webhook>),
    Broker(Box<Broker>),
}

/// What this instance keeps of one sink between runs.
struct Lane {
    /// Held by the run. With the version of the sink that it was opened for.
    outlet: Arc<Mutex<Option<(i64, Outlet)>>>,
    lag: [Gauge; 2],
}

pub fn start(sinks: &Arc<Sinks>) {
    sinks.platform.tasks.repeat(Dispatcher { sinks: sinks.clone(), lanes: HashMap::new() });
}

struct Dispatcher {
    sinks: Arc<Sinks>,
    lanes: HashMap<SinkId, Lane>,
}

impl Chore for Dispatcher {
    const NAME: &'static str = "delivering events";
    const PAUSE: Duration = Duration::from_millis(250);

    async fn step(&mut self) -> Result<()> {
        let (platform, now) = (&self.sinks.platform, self.sinks.platform.clock.now());
        let all: Vec<Sink> = platform.db.all(store::select_all()).await?;
        for (_, removed) in self.lanes.extract_if(|id, _| all.iter().all(|sink| sink.id != *id)) {
            removed.lag.iter().for_each(|gauge| _ = gauge.set(0));
        }
        let newest = if all.is_empty() { 0 } else { *outbox::positions(&platform.db).await?.end() };
        for sink in all {
            let view = store::view(&platform.db, sink, newest, now).await?;
            let lane = self.lanes.entry(view.id()).or_insert_with(|| {
                let gauge =
                    |name, help| platform.metrics.gauge(name, help, &[("sink_id", &view.id().to_string())]);
                let lag = [
                    gauge("sink_lag_events", "Events that a sink has yet to get"),
                    gauge("sink_lag_seconds", "The age of the oldest of them"),
                ];
                Lane { outlet: Arc::default(), lag }
            });
            lane.lag
                .iter()
                .zip([view.lag_events, view.lag_seconds])
                .for_each(|(gauge, lag)| _ = gauge.set(lag));
            let is_parked = is_parked(&view.sink, platform.clock.horizon());
            let is_due = view.lag_events > 0
                && view.sink.status == Status::Active
                && (view.sink.due_at <= now || is_parked);
            if is_due
                && self.sinks.settings.provides(view.sink.kind)
                && let Ok(outlet) = lane.outlet.clone().try_lock_owned()
            {
                if is_parked {
                    tracing::warn!(sink_id = %view.sink.id, "a clock that was ahead scheduled a sink; it is due again");
                }
                let run = Run {
                    sinks: self.sinks.clone(),
                    sink: view.sink,
                    owner: platform.ids.next_raw()?,
                    outlet,
                };
                platform.tasks.spawn(async move {
                    if let Err(error) = run.run().await {
                        tracing::warn!(%error, "a sink will go on when its lease lapses");
                    }
                });
            }
        }
        Ok(())
    }
}

/// 1 s, 2 s, 4 s and so on. A broker is asked again sooner than someone's web server.
fn backoff(kind: Kind, attempts: i64) -> Duration {
    Duration::from_secs((1 << (attempts - 1).clamp(0, 16)).min(if kind == Kind::Webhook { 600 } else { 15 }))
}

/// Whether it is due later than any lease or backoff could end. A clock that was ahead has set that time.
fn is_parked(sink: &Sink, horizon: Timestamp) -> bool {
    sink.due_at > horizon + LEASE.max(backoff(sink.kind, sink.attempts))
}

struct Run {
    sinks: Arc<Sinks>,
    sink: Sink,
    owner: i64,
    outlet: OwnedMutexGuard<Option<(i64, Outlet)>>,
}

impl Run {
    async fn run(mut self) -> Result<()> {
        let (platform, sink) = (self.sinks.platform.clone(), &self.sink);
        let claim = Sql::new(
            "UPDATE sinks_sink SET lease_owner = ?, due_at = ? WHERE id = ? AND version = ? AND due_at = ?",
        );
        let claim = claim
            .bind(self.owner)
            .bind(platform.clock.now() + LEASE)
            .bind(sink.id.get())
            .bind(sink.version)
            .bind(sink.due_at);
        if platform.db.execute(claim).await? == 1 {
            while self.round().await? {}
        }
        Ok(())
    }

    /// Returns whether it keeps the lease for another.
    async fn round(&mut self) -> Result<bool> {
        let platform = self.sinks.platform.clone();
        let Some(start) = platform.db.one(self.sink.position().select()).await? else { return Ok(false) };
        let events = outbox::after(&platform.db, start, EVENTS_PER_ROUND).await?;
        let wanted: Vec<_> = events.iter().filter(|event| self.sink.takes(&event.kind)).collect();
        let (delivered, setback) = if wanted.is_empty() { (0, None) } else { self.deliver(&wanted).await };

        let (sink, next, now) = (&mut self.sink, wanted.get(delivered), platform.clock.now());
        let mut position =
            next.map_or(events.last().map_or(start, |last| last.number), |next| next.number - 1);
        if delivered > 0 {
            (sink.attempts, sink.last_error) = (0, None);
        }
        let is_behind = next.is_some() || events.len() as i64 == EVENTS_PER_ROUND;
        let goes_on = is_behind && setback.is_none() && !platform.tasks.is_stopping();
        let (mut due_at, mut set_aside) = (if goes_on { now + LEASE } else { now }, None);
        if let Some(Setback { cause, patience, is_gone }) = setback {
            tracing::warn!(sink_id = %sink.id, attempt = sink.attempts + 1, "a sink failed: {cause}");
            (sink.attempts, sink.last_error) =
                (sink.attempts + 1, Some(cause.chars().take(MAX_ERROR_CHARS).collect()));
            sink.status = if is_gone { Status::Paused } else { sink.status };
            due_at = now + backoff(sink.kind, sink.attempts);
            if let Some(event) = next.filter(|_| patience.is_some_and(|patience| sink.attempts >= patience)) {
                set_aside = Some(failures::insert(&platform, sink, event)?);
                (position, due_at, sink.attempts) = (event.number, now, 0);
            }
        }

        let record = Sql::new(
            "UPDATE sinks_sink SET status = ?, attempts = ?, last_error = ?, due_at = ?, lease_owner = ? WHERE id = ? AND lease_owner = ?",
        );
        let record =
            record.bind(sink.status as i64).bind(sink.attempts).bind(sink.last_error.as_deref()).bind(due_at);
        let mut transaction = platform.db.begin().await?;
        if transaction
            .execute(record.bind(goes_on.then_some(self.owner)).bind(sink.id.get()).bind(self.owner))
            .await?
            == 0
        {
            return Ok(false);
        }
        sink.position().set(&mut transaction, position, now).await?;
        if let Some(insert) = set_aside {
            transaction.execute(insert).await?;
        }
        transaction.commit().await.map(|()| goes_on)
    }

    async fn deliver(&mut self, events: &[&CloudEvent]) -> Progress {
        let (Sinks { platform, settings }, sink) = (&*self.sinks, &self.sink);
        let mut outlet = match self.outlet.take().filter(|(version, _)| *version == sink.version) {
            Some((_, outlet)) => outlet,
            None if sink.kind != Kind::Webhook => Outlet::Broker(Box::new(Broker::new(sink.kind))),
            None => match Webhook::open(platform, sink, &settings.guard) {
                Ok(webhook) => Outlet::Webhook(Box::new(webhook)),
                Err(error) => return (0, Some(error.into())),
            },
        };
        let progress = match &mut outlet {
            // While it fails, only the first event is tried.
            Outlet::Webhook(webhook) => {
                webhook.deliver(platform, if sink.attempts > 0 { &events[..1] } else { events }).await
            }
            Outlet::Broker(broker) => broker.deliver(platform, settings, events).await,
        };
        *self.outlet = Some((sink.version, outlet));
        progress
    }
}
