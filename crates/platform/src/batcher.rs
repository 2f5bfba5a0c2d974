//! The batching writer: many callers, one transaction.
//!
//! A batch is whatever arrived during the last commit, so a lone caller does not wait and a crowd shares
//! the cost of one lock and one flush to disk.

use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Clock, Error, Result, Timestamp, snowflake};
use tokio::sync::{mpsc, oneshot};

use crate::Platform;
use crate::db::retrying;
use crate::fair::{Budget, Hold};
use crate::metrics::Histogram;
use crate::tasks::catching_panics;

pub const MAX_BATCH: usize = 512;

/// Decides a batch of writes in one transaction.
pub trait Settle: Send + Sync + 'static {
    type Item: Send + Sync + 'static;
    type Outcome: Send + 'static;
    const NAME: &'static str;

    /// One outcome for each item, in order. A refusal is an outcome; an error fails the whole batch.
    fn settle(&self, items: &[Self::Item]) -> impl Future<Output = Result<Vec<Self::Outcome>>> + Send;
}

struct Waiting<S: Settle> {
    item: S::Item,
    reply: oneshot::Sender<Result<S::Outcome>>,
    deadline: Timestamp,
    /// It stays with the item, which stays in the queue even if its caller hangs up.
    _place: Hold,
}

struct Lane<S: Settle> {
    queue: mpsc::Sender<Waiting<S>>,
    places: Budget,
}

pub struct Batcher<S: Settle> {
    clock: Clock,
    /// An item that has waited this long is refused, so that a stalled lane empties as fast as it filled.
    max_wait: Duration,
    lanes: Vec<Lane<S>>,
}

impl<S: Settle> Batcher<S> {
    pub fn start(platform: &Platform, settler: Arc<S>) -> Self {
        let lane = |_| {
            let (sender, receiver) = mpsc::channel(platform.bounds.write_queue);
            platform.tasks.spawn(run_lane(settler.clone(), receiver, platform.clone()));
            let places =
                Budget::without_gauges(&platform.metrics, "queued_writes", platform.bounds.write_queue);
            Lane { queue: sender, places }
        };
        let lanes: Vec<_> = (0..platform.db.write_lanes()).map(lane).collect();
        let queues: Vec<_> = lanes.iter().map(|lane| lane.queue.downgrade()).collect();
        platform.metrics.sample(
            "write_queue_items",
            "Writes that wait for a batch",
            &[("name", S::NAME)],
            move || {
                let open = queues.iter().filter_map(mpsc::WeakSender::upgrade);
                open.map(|queue| (queue.max_capacity() - queue.capacity()) as i64).sum()
            },
        );
        Self { clock: platform.clock.clone(), max_wait: platform.db.timeout(), lanes }
    }

    /// Answers after the commit. Items with the same `key` share a lane, so they do not fight for one lock.
    pub async fn submit(&self, key: i64, item: S::Item) -> Result<S::Outcome> {
        let lane = &self.lanes[snowflake::place_among(key, self.lanes.len())];
        let (reply, outcome) = oneshot::channel();
        let refused =
            || Error::Unavailable(format!("too many {} are waiting, or the server is stopping", S::NAME));
        let deadline = self.clock.now() + self.max_wait;
        lane.queue
            .try_send(Waiting { item, reply, deadline, _place: lane.places.take(1)? })
            .map_err(|_| refused())?;
        outcome.await.map_err(|_| refused())?
    }
}

pub(crate) fn batch_sizes<S: Settle>(platform: &Platform, way: &str) -> Histogram {
    let empty = || Histogram::new([1.0, 4.0, 16.0, 64.0, 256.0]);
    platform.metrics.histogram(
        "batch_size",
        "Items settled together",
        &[("name", S::NAME), ("way", way)],
        empty,
    )
}

async fn run_lane<S: Settle>(settler: Arc<S>, mut queue: mpsc::Receiver<Waiting<S>>, platform: Platform) {
    let sizes = batch_sizes::<S>(&platform, "direct");
    let mut batch = Vec::with_capacity(MAX_BATCH);
    loop {
        tokio::select! {
            count = queue.recv_many(&mut batch, MAX_BATCH) => if count == 0 { return },
            // What is queued already is still received.
            () = platform.tasks.stopping(), if !queue.is_closed() => { queue.close(); continue }
        }
        let now = platform.clock.now();
        batch.retain(|waiting| waiting.deadline > now);
        if batch.is_empty() {
            continue;
        }
        sizes.observe(batch.len() as f64);
        let (items, replies): (Vec<_>, Vec<_>) =
            batch.drain(..).map(|waiting| (waiting.item, waiting.reply)).unzip();
        for (reply, outcome) in replies.into_iter().zip(settle_each(&*settler, &items).await) {
            // The caller may have hung up; asking again tells them the outcome.
            let _ = reply.send(outcome);
        }
    }
}

/// Settles `items` together. If that fails for a lasting reason, halves them until the bad ones stand alone.
pub async fn settle_each<S: Settle>(settler: &S, items: &[S::Item]) -> Vec<Result<S::Outcome>> {
    settle_parts(settler, items, false).await
}

/// If it `stops_at_failure`, the items after that are not tried and get no outcome.
pub(crate) async fn settle_parts<S: Settle>(
    settler: &S,
    items: &[S::Item],
    stops_at_failure: bool,
) -> Vec<Result<S::Outcome>> {
    let mut outcomes = Vec::with_capacity(items.len());
    let mut parts = vec![items];
    while let Some(part) = parts.pop() {
        match retrying(|| catching_panics(settler.settle(part))).await {
            Ok(settled) => outcomes.extend(settled.into_iter().map(Ok)),
            Err(error) if error.is_transient() || part.len() == 1 => {
                outcomes.extend(part.iter().map(|_| Err(error.clone())));
                if stops_at_failure {
                    break;
                }
            }
            Err(_) => {
                let (first, second) = part.split_at(part.len() / 2);
                parts.extend([second, first]);
            }
        }
    }
    outcomes
}
