//! Settles what was queued in Redis Streams.
//!
//! An entry is the field `json`. It is acknowledged and deleted only after its commit, so the entries of a
//! consumer that dies are settled by another, and settling must be idempotent.

mod dead_letters;
mod lag;

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use jishi_kernel::{Error, Result, Timestamp};
use redis::Script;
use serde::de::DeserializeOwned;
use tokio::sync::Notify;

pub(crate) use self::dead_letters::pruning;
use crate::Platform;
use crate::batcher::{MAX_BATCH, Settle, batch_sizes, settle_parts};
use crate::metrics::{Counter, Histogram};
use crate::redis::Link;

const GROUP: &str = "jishi";
/// How soon a new stream, or an entry left by another instance, is noticed.
const POLL: Duration = Duration::from_millis(250);
/// An entry taken this long ago and not acknowledged is taken again.
const ABANDONED_AFTER: Duration = Duration::from_secs(3);
/// An unexpected error may be the database's (a lost grant, say), so an entry is retried until it is this old.
const RETRIED_FOR: Duration = Duration::from_secs(3600);

static TAKE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("take.lua")));
static FINISH: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("finish.lua")));
static PEEK: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("peek.lua")));

/// A [`Settle`] whose items also arrive through streams.
pub trait StreamHandler: Settle<Item: DeserializeOwned> {
    /// Whether a batch must wait until the one before it is settled, whichever instance took that.
    const IS_ORDERED: bool = false;

    /// The keys of the streams that may hold entries, according to the database.
    fn streams(&self) -> impl Future<Output = Result<Vec<String>>> + Send;

    /// Undoes what was kept in Redis for an item that is set aside.
    fn forget(&self, _: &Link, _: &Self::Item) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }
}

/// A handle on this instance's consumer.
pub struct Consumer(Arc<Notify>);

impl Consumer {
    pub fn start<S: StreamHandler>(platform: &Platform, settler: Arc<S>) -> Self {
        let wake = Arc::new(Notify::new());
        let help = "Stream entries that could not be settled; see the table platform_dead_letter";
        platform.tasks.spawn_periodic(lag::Lag::new(platform, settler.clone()));
        let worker = Worker {
            platform: platform.clone(),
            settler,
            sizes: batch_sizes::<S>(platform, "queued"),
            set_aside: platform.metrics.counter("stream_entries_set_aside", help, &[("name", S::NAME)]),
        };
        platform.tasks.spawn(worker.run(wake.clone()));
        Self(wake)
    }

    /// Call after appending. Every producer is also a consumer, so no blocking read is needed.
    pub fn wake(&self) {
        self.0.notify_one();
    }
}

/// An entry's id and JSON. A pending entry that was trimmed or deleted has no JSON.
type Entry = (String, Option<Vec<u8>>);

/// The items of a stream that have not been acknowledged, without taking them.
pub async fn pending_items<T: DeserializeOwned>(link: &Link, stream: &str) -> Result<Vec<T>> {
    let (mut items, mut from) = (Vec::new(), "-".to_owned());
    loop {
        let entries: Vec<Entry> = link.run(PEEK.key(stream).arg(&from).arg(MAX_BATCH)).await?;
        let Some((last, _)) = entries.last() else { return Ok(items) };
        from = format!("({last}");
        items.extend(entries.iter().filter_map(readable));
    }
}

/// The item that has waited longest.
pub async fn oldest_pending_item<T: DeserializeOwned>(link: &Link, stream: &str) -> Result<Option<T>> {
    let entries: Vec<Entry> = link.run(PEEK.key(stream).arg("-").arg(1)).await?;
    Ok(entries.first().and_then(readable))
}

fn readable<T: DeserializeOwned>((_, json): &Entry) -> Option<T> {
    serde_json::from_slice(json.as_ref()?).ok()
}

struct Worker<S> {
    platform: Platform,
    settler: Arc<S>,
    sizes: Histogram,
    set_aside: Counter,
}

impl<S: StreamHandler> Worker<S> {
    async fn run(self, wake: Arc<Notify>) {
        let tasks = &self.platform.tasks;
        let mut listed: Option<(Instant, Vec<String>)> = None;
        loop {
            // Once stopping, the streams are listed afresh and emptied before the consumer leaves.
            let is_last_call = tasks.is_stopping();
            listed.take_if(|(at, _)| is_last_call || at.elapsed() >= POLL);
            match self.round(&mut listed).await {
                Ok(true) => {}
                _ if is_last_call => return,
                Ok(false) => tokio::select! {
                    () = wake.notified() => {}
                    () = tokio::time::sleep(POLL) => {}
                    () = tasks.stopping() => {}
                },
                Err(error) => {
                    tracing::warn!(%error, "queued {} could not be settled and will be retried", S::NAME);
                    tokio::time::sleep(Duration::from_secs(1)).await;
                }
            }
        }
    }

    /// Settles one batch from each stream, and returns whether there was any.
    async fn round(&self, listed: &mut Option<(Instant, Vec<String>)>) -> Result<bool> {
        let Some(link) = self.platform.redis.draining_link() else { return Ok(false) };
        let (_, streams) = match listed {
            Some(listed) => listed,
            None => listed.insert((Instant::now(), self.settler.streams().await?)),
        };
        let batches: Vec<_> = streams.iter().map(|stream| self.settle_batch(&link, stream)).collect();
        let lanes = self.platform.db.write_lanes();
        let outcomes: Vec<_> = futures_util::stream::iter(batches).buffer_unordered(lanes).collect().await;
        // One broken stream must not slow those that have work.
        if outcomes.iter().any(|outcome| matches!(outcome, Ok(true))) {
            return Ok(true);
        }
        outcomes.into_iter().find(Result::is_err).unwrap_or(Ok(false))
    }

    async fn settle_batch(&self, link: &Link, stream: &str) -> Result<bool> {
        let consumer = format!("worker-{}", self.platform.ids.worker());
        let mut take = TAKE.key(stream);
        take.arg(GROUP)
            .arg(consumer)
            .arg(MAX_BATCH)
            .arg(ABANDONED_AFTER.as_millis() as u64)
            .arg(S::IS_ORDERED);
        let entries: Vec<Entry> = link.run(&take).await?;
        if entries.is_empty() {
            return Ok(false);
        }
        self.sizes.observe(entries.len() as f64);
        let (mut readable, mut items) = (Vec::new(), Vec::new());
        for entry in &entries {
            match entry.1.as_deref().map(serde_json::from_slice) {
                Some(Ok(item)) => {
                    readable.push(entry);
                    items.push(item);
                }
                Some(Err(_)) => self.set_aside(stream, entry, dead_letters::UNREADABLE).await?,
                None => {
                    self.set_aside(stream, entry, "deleted from the stream before it was acknowledged")
                        .await?
                }
            }
        }
        let (mut unsettled, mut failure) = (HashSet::new(), None);
        let mut outcomes = settle_parts(&*self.settler, &items, S::IS_ORDERED).await.into_iter();
        for (entry, item) in readable.into_iter().zip(&items) {
            match outcomes.next().map(Result::err) {
                Some(None) => {}
                Some(Some(error)) if !self.may_yet_succeed(entry, &error) => {
                    self.set_aside(stream, entry, &error.to_string()).await?;
                    self.settler.forget(link, item).await?;
                }
                failed_or_untried => {
                    unsettled.insert(&entry.0);
                    failure = failure.or(failed_or_untried.flatten());
                }
            }
        }
        let ids: Vec<_> = entries.iter().map(|(id, _)| id).filter(|id| !unsettled.contains(id)).collect();
        if !ids.is_empty() {
            link.run::<()>(FINISH.key(stream).arg(GROUP).arg(ids)).await?;
        }
        failure.map_or(Ok(true), Err)
    }

    fn may_yet_succeed(&self, (entry_id, _): &Entry, error: &Error) -> bool {
        let added_ms = entry_id.split('-').next().and_then(|ms| ms.parse().ok()).unwrap_or(0);
        let is_young = Timestamp::from_millis(added_ms) + RETRIED_FOR > self.platform.clock.steady_now();
        error.is_transient() || (matches!(error, Error::Internal(_)) && is_young)
    }

    async fn set_aside(&self, stream: &str, (entry_id, json): &Entry, reason: &str) -> Result<()> {
        let sql = dead_letters::insert(&self.platform, stream, entry_id, json.as_deref(), reason)?;
        match self.platform.db.execute(sql).await {
            Ok(_) => {
                tracing::error!(
                    stream,
                    entry_id,
                    reason,
                    "a stream entry was set aside in platform_dead_letter"
                );
                self.set_aside.inc();
                Ok(())
            }
            Err(Error::Duplicate) => Ok(()),
            Err(error) => Err(error),
        }
    }
}

// SHIM: use StreamHandler
pub use self::StreamHandler as Streamed;
// SHIM: use pending_items
pub use self::pending_items as unsettled;
// SHIM: use oldest_pending_item
pub use self::oldest_pending_item as oldest;
