//! Views are added up in memory and stored once a second. A crash loses the views of that second.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{PostId, Result};
use jishi_platform::Platform;
use jishi_platform::db::Sql;
use parking_lot::Mutex;

use crate::post::model::Post;

const FLUSH_INTERVAL: Duration = Duration::from_secs(1);
const POSTS_PER_UPDATE: usize = 256;
/// Bounds the memory while the database is slow.
const MAX_PENDING_POSTS: usize = 100_000;

#[derive(Clone, Default)]
pub struct ViewCounter(Arc<Mutex<HashMap<PostId, i64>>>);

impl ViewCounter {
    pub fn start(platform: &Platform) -> Self {
        let counter = Self::default();
        platform.tasks.spawn(counter.clone().flush_periodically(platform.clone()));
        counter
    }

    pub fn increment(&self, id: PostId) {
        let mut pending = self.0.lock();
        if pending.len() < MAX_PENDING_POSTS {
            *pending.entry(id).or_default() += 1;
        }
    }

    async fn flush_periodically(self, platform: Platform) {
        loop {
            let is_stopping = tokio::time::timeout(FLUSH_INTERVAL, platform.tasks.stopping()).await.is_ok();
            if let Err(error) = self.flush(&platform).await {
                tracing::debug!(%error, "some views were not counted");
            }
            if is_stopping {
                return;
            }
        }
    }

    async fn flush(&self, platform: &Platform) -> Result<()> {
        let mut by_increment = BTreeMap::<_, Vec<_>>::new();
        for (id, increment) in std::mem::take(&mut *self.0.lock()) {
            by_increment.entry(increment).or_default().push(id);
        }
        for (increment, ids) in by_increment {
            for ids in ids.chunks(POSTS_PER_UPDATE) {
                let add = Sql::new("UPDATE posts_post SET view_count = view_count + ?").bind(increment);
                platform.db.execute(add.and_in(Post::ID, ids)).await?;
            }
        }
        Ok(())
    }
}
