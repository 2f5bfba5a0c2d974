//! How an instance learns of the writes of others: at once by broadcast, and for certain from the outbox.

use std::time::{Duration, Instant};

use futures_util::StreamExt;
use jishi_kernel::{Error, Result};

use super::rewind::RewindDetector;
use crate::counters::{self, CACHE_CHECKPOINT, CACHE_GENERATION, LAST_EVENT, LAST_REWIND};
use crate::redis::is_refusal;
use crate::tasks::PeriodicTask;
use crate::{Platform, outbox};

const EVENTS_PER_READ: i64 = 4096;
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(3);
/// After a refusal, so that a new grant needs no restart.
const CHANNEL_RETRY_INTERVAL: Duration = Duration::from_secs(5);

pub(crate) async fn keep_coherent(platform: &Platform) -> Result<()> {
    let db = &platform.db;
    // Redis may have missed the invalidations since the checkpoint, unless this start has raised its generation.
    let position = if platform.redis.has_joined() { CACHE_CHECKPOINT } else { LAST_EVENT };
    let [followed, last_rewind] = counters::read_together(db, [position, LAST_REWIND]).await?;
    let followed = followed.ok_or_else(|| position.missing())?;
    let mut follower =
        OutboxFollower { platform: platform.clone(), followed, last_rewind, checkpointed_at: None };
    follower.step().await?;
    platform.tasks.spawn_periodic(follower);
    platform.tasks.spawn_periodic(RewindDetector::new(platform));
    platform.tasks.spawn_periodic(BroadcastListener(platform.clone()));
    platform.tasks.spawn_periodic(platform.caches.sweeper());
    Ok(())
}

/// Repeats the invalidations in the outbox. That covers a crash after a commit, a lost broadcast, a
/// command run without Redis, and running without Redis at all.
struct OutboxFollower {
    platform: Platform,
    followed: i64,
    last_rewind: Option<i64>,
    checkpointed_at: Option<Instant>,
}

impl PeriodicTask for OutboxFollower {
    const NAME: &'static str = "following the outbox";
    const PAUSE: Duration = Duration::from_millis(200);

    async fn step(&mut self) -> Result<()> {
        let platform = &self.platform;
        let [newest, generation, last_rewind] =
            counters::read_together(&platform.db, [LAST_EVENT, CACHE_GENERATION, LAST_REWIND]).await?;
        let newest = newest.ok_or_else(|| LAST_EVENT.missing())?;
        platform.redis.adopt_generation(generation.unwrap_or(0));
        self.followed = self.followed.min(newest);
        if last_rewind != self.last_rewind {
            // After the generation, or the cache could refill from Redis's old copies.
            platform.caches.clear();
            // The database may have forgotten the lease, and would give it to the next instance that starts.
            if let Err(error) = platform.ids.clone().step().await {
                tracing::warn!(%error, "the worker id could not be renewed");
            }
            self.last_rewind = last_rewind;
        }
        while self.followed < newest {
            let through = newest.min(self.followed + EVENTS_PER_READ);
            let rows = outbox::store::invalidations(&platform.db, self.followed, through).await?;
            platform.caches.catch_up(&rows).await;
            self.followed = through;
        }
        let is_due = self.checkpointed_at.is_none_or(|at| at.elapsed() > CHECKPOINT_INTERVAL);
        if is_due && platform.redis.link().is_some() && !platform.db.is_read_only() {
            self.checkpointed_at = Some(Instant::now());
            platform.db.execute(CACHE_CHECKPOINT.set(self.followed, platform.clock.now())).await?;
        }
        Ok(())
    }
}

struct BroadcastListener(Platform);

impl PeriodicTask for BroadcastListener {
    const NAME: &'static str = "listening for invalidations";
    const PAUSE: Duration = Duration::from_millis(200);

    async fn step(&mut self) -> Result<()> {
        let caches = &self.0.caches;
        let redis = &self.0.redis;
        let Some((link, servers)) = redis.link().zip(redis.servers()) else { return Ok(()) };
        let subscribing = async {
            // An empty broadcast shows whether this user may publish.
            caches.broadcast(&link, "").await?;
            servers.subscribe(&caches.channel()).await
        };
        let subscription = match subscribing.await {
            Ok(subscription) => subscription,
            Err(error) if is_refusal(&error) => {
                redis.disable_channel(&error);
                tokio::time::sleep(CHANNEL_RETRY_INTERVAL).await;
                return Ok(());
            }
            Err(error) => return Err(Error::Unavailable(error.to_string())),
        };
        redis.enable_channel();
        let mut messages = std::pin::pin!(subscription.into_on_message().take_until(link.broken()));
        while let Some(message) = messages.next().await {
            caches.receive_broadcast(&String::from_utf8_lossy(message.get_payload_bytes()));
        }
        Ok(())
    }
}
