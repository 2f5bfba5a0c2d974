//! Views are added up in this process and stored once a second. A crash loses that second's.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::PostId;
use jishi_platform::Platform;
use jishi_platform::db::Sql;
use parking_lot::Mutex;

const PAUSE: Duration = Duration::from_secs(1);
const POSTS_PER_UPDATE: usize = 256;
/// Bounds the memory while the database is slow.
const MAX_POSTS: usize = 100_000;

#[derive(Clone, Default)]
pub struct Views(Arc<Mutex<HashMap<PostId, i64>>>);

impl Views {
    pub fn start(platform: &Platform) -> Self {
        let (views, owned) = (Self::default(), platform.clone());
        platform.tasks.spawn(views.clone().keep_storing(owned));
        views
    }

    pub fn count(&self, id: PostId) {
        let mut unstored = self.0.lock();
        if unstored.len() < MAX_POSTS {
            *unstored.entry(id).or_default() += 1;
        }
    }

    async fn keep_storing(self, platform: Platform) {
        loop {
            let is_last = tokio::time::timeout(PAUSE, platform.tasks.stopping()).await.is_ok();
            if let Err(error) = self.store(&platform).await {
                tracing::debug!(%error, "some views were not counted");
            }
            if is_last {
                return;
            }
        }
    }

    async fn store(&self, platform: &Platform) -> jishi_kernel::Result<()> {
        let mut by_increment = BTreeMap::<_, Vec<_>>::new();
        for (id, increment) in std::mem::take(&mut *self.0.lock()) {
            by_increment.entry(increment).or_default().push(id);
        }
        for (increment, ids) in by_increment {
            for ids in ids.chunks(POSTS_PER_UPDATE) {
                let add = Sql::new("UPDATE posts_post SET view_count = view_count + ? WHERE id IN");
                platform.db.execute(add.bind(increment).push_ids(ids)).await?;
            }
        }
        Ok(())
    }
}
