//! How an instance learns of the writes of others: at once by broadcast, and for certain from the outbox.

use std::time::{Duration, Instant};

use futures_util::StreamExt;
use jishi_kernel::{Error, Result};

use super::Invalidation;
use crate::counters::{CACHE_CHECKPOINT, CACHE_GENERATION, LAST_EVENT};
use crate::tasks::Chore;
use crate::{Platform, outbox};

const EVENTS_PER_READ: i64 = 4096;
const CHECKPOINT_EVERY: Duration = Duration::from_secs(3);

pub(crate) async fn keep_coherent(platform: &Platform) -> Result<()> {
    let newest = LAST_EVENT.read(&platform.db).await?;
    let (checkpoint, checked_at) = CACHE_CHECKPOINT.read_with_time(&platform.db).await?;
    // Redis may lack the tombstones since the checkpoint, unless its generation has been raised since.
    let is_redis_behind =
        platform.redis.link().is_some() && platform.redis.generation() <= checked_at.as_millis();
    let followed = if is_redis_behind { checkpoint } else { newest };
    let mut follower = Follower { platform: platform.clone(), followed, checkpointed_at: None };
    follower.step().await?;
    platform.tasks.repeat(follower);
    platform.tasks.repeat(Listener(platform.clone()));
    Ok(())
}

/// Repeats the invalidations in the outbox. That covers a crash after a commit, a lost broadcast, a
/// command run without Redis, and running without Redis at all.
struct Follower {
    platform: Platform,
    followed: i64,
    checkpointed_at: Option<Instant>,
}

impl Chore for Follower {
    const NAME: &'static str = "following the outbox";
    const PAUSE: Duration = Duration::from_millis(200);

    async fn step(&mut self) -> Result<()> {
        let platform = &self.platform;
        let newest = LAST_EVENT.read(&platform.db).await?;
        while self.followed < newest {
            let through = newest.min(self.followed + EVENTS_PER_READ);
            platform.caches.evict(&outbox::invalidations(&platform.db, self.followed, through).await?).await;
            self.followed = through;
        }
        if platform.redis.link().is_some() {
            platform.redis.adopt_generation(CACHE_GENERATION.read(&platform.db).await?);
            if self.checkpointed_at.is_none_or(|at| at.elapsed() > CHECKPOINT_EVERY) {
                platform.db.execute(CACHE_CHECKPOINT.set(self.followed, platform.clock.now())).await?;
                self.checkpointed_at = Some(Instant::now());
            }
        }
        Ok(())
    }
}

struct Listener(Platform);

impl Chore for Listener {
    const NAME: &'static str = "listening for invalidations";
    const PAUSE: Duration = Duration::from_millis(200);

    async fn step(&mut self) -> Result<()> {
        let (caches, redis) = (&self.0.caches, &self.0.redis);
        let Some((link, servers)) = redis.link().zip(redis.servers()) else { return Ok(()) };
        let subscription = servers.subscribe(&caches.channel()).await;
        let messages = subscription.map_err(|error| Error::Unavailable(error.to_string()))?.into_on_message();
        let mut messages = std::pin::pin!(messages.take_until(link.broken()));
        while let Some(message) = messages.next().await {
            let text = String::from_utf8_lossy(message.get_payload_bytes());
            Invalidation::decode(&text).for_each(|invalidation| caches.evict_locally(&invalidation));
        }
        Ok(())
    }
}
