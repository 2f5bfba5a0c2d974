//! The batching writer: many callers, one transaction.
//!
//! A batch is whatever arrived during the last commit, so a single caller does not wait, and many callers share
//! the cost of one lock and one flush to disk.

use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Clock, Error, Result, Timestamp, snowflake};
use tokio::sync::{mpsc, oneshot};

use crate::Platform;
use crate::db::retrying;
use crate::fair::{Budget, Reservation};
use crate::metrics::Histogram;
use crate::tasks::catch_panic;

pub const MAX_BATCH: usize = 512;

/// Decides a batch of writes in one transaction.
pub trait BatchHandler: Send + Sync + 'static {
    type Item: Send + Sync + 'static;
    type Outcome: Send + 'static;
    const NAME: &'static str;

    /// One outcome for each item, in order. A refusal is an outcome; an error fails the whole batch.
    fn settle(&self, items: &[Self::Item]) -> impl Future<Output = Result<Vec<Self::Outcome>>> + Send;
}

struct QueuedItem<H: BatchHandler> {
    item: H::Item,
    reply: oneshot::Sender<Result<H::Outcome>>,
    deadline: Timestamp,
    /// It stays with the item, which stays in the queue even if its caller hangs up.
    _reservation: Reservation,
}

struct Lane<H: BatchHandler> {
    queue: mpsc::Sender<QueuedItem<H>>,
    budget: Budget,
}

pub struct Batcher<H: BatchHandler> {
    clock: Clock,
    /// An item that has waited this long is refused, so that a stalled lane empties as fast as it filled.
    max_wait: Duration,
    lanes: Vec<Lane<H>>,
}

impl<H: BatchHandler> Batcher<H> {
    pub fn start(platform: &Platform, handler: Arc<H>) -> Self {
        let lane = |_| {
            let (sender, receiver) = mpsc::channel(platform.bounds.write_queue);
            platform.tasks.spawn(run_lane(handler.clone(), receiver, platform.clone()));
            let budget =
                Budget::without_gauges(&platform.metrics, "queued_writes", platform.bounds.write_queue);
            Lane { queue: sender, budget }
        };
        let lanes: Vec<_> = (0..platform.db.write_lanes()).map(lane).collect();
        let queues: Vec<_> = lanes.iter().map(|lane| lane.queue.downgrade()).collect();
        platform.metrics.sample(
            "write_queue_items",
            "Writes that wait for a batch",
            &[("name", H::NAME)],
            move || {
                let open = queues.iter().filter_map(mpsc::WeakSender::upgrade);
                open.map(|queue| (queue.max_capacity() - queue.capacity()) as i64).sum()
            },
        );
        Self { clock: platform.clock.clone(), max_wait: platform.db.timeout(), lanes }
    }

    /// Answers after the commit. Items with the same `key` share a lane, so they do not fight for one lock.
    pub async fn submit(&self, key: i64, item: H::Item) -> Result<H::Outcome> {
        let lane = &self.lanes[snowflake::place_among(key, self.lanes.len())];
        let (reply, outcome) = oneshot::channel();
        let refused =
            || Error::Unavailable(format!("too many {} are waiting, or the server is stopping", H::NAME));
        let deadline = self.clock.now() + self.max_wait;
        lane.queue
            .try_send(QueuedItem { item, reply, deadline, _reservation: lane.budget.reserve(1)? })
            .map_err(|_| refused())?;
        outcome.await.map_err(|_| refused())?
    }
}

pub(crate) fn batch_sizes<H: BatchHandler>(platform: &Platform, path: &str) -> Histogram {
    let empty = || Histogram::new([1.0, 4.0, 16.0, 64.0, 256.0]);
    platform.metrics.histogram(
        "batch_size",
        "Items settled together",
        &[("name", H::NAME), ("way", path)],
        empty,
    )
}

async fn run_lane<H: BatchHandler>(
    handler: Arc<H>,
    mut queue: mpsc::Receiver<QueuedItem<H>>,
    platform: Platform,
) {
    let sizes = batch_sizes::<H>(&platform, "direct");
    let mut batch = Vec::with_capacity(MAX_BATCH);
    loop {
        tokio::select! {
            count = queue.recv_many(&mut batch, MAX_BATCH) => if count == 0 { return },
            // What is queued already is still received.
            () = platform.tasks.stopping(), if !queue.is_closed() => { queue.close(); continue }
        }
        let now = platform.clock.now();
        batch.retain(|queued| queued.deadline > now);
        if batch.is_empty() {
            continue;
        }
        sizes.observe(batch.len() as f64);
        let (items, replies): (Vec<_>, Vec<_>) =
            batch.drain(..).map(|queued| (queued.item, queued.reply)).unzip();
        for (reply, outcome) in replies.into_iter().zip(handle_each(&*handler, &items).await) {
            // The caller may have hung up; asking again tells them the outcome.
            let _ = reply.send(outcome);
        }
    }
}

/// Handles `items` together. After an error that is not transient, it halves them until the failing ones are isolated.
pub async fn handle_each<H: BatchHandler>(handler: &H, items: &[H::Item]) -> Vec<Result<H::Outcome>> {
    handle_parts(handler, items, false).await
}

/// If it `stops_at_failure`, the items after that are not tried and get no outcome.
pub(crate) async fn handle_parts<H: BatchHandler>(
    handler: &H,
    items: &[H::Item],
    stops_at_failure: bool,
) -> Vec<Result<H::Outcome>> {
    let mut outcomes = Vec::with_capacity(items.len());
    let mut parts = vec![items];
    while let Some(part) = parts.pop() {
        match retrying(|| catch_panic(handler.settle(part))).await {
            Ok(handled) => outcomes.extend(handled.into_iter().map(Ok)),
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
