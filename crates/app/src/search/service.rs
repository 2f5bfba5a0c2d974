//! Starting and stopping the search of one instance.

use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::Result;
use jishi_platform::Platform;
use jishi_search::{Index, IndexState, Settings};

use super::follower::Follower;
use super::source::Source;

/// How long the start waits for the index. A small one is ready by then, so its first search is not refused.
const START_TIMEOUT: Duration = Duration::from_millis(500);
const START_POLL_INTERVAL: Duration = Duration::from_millis(5);

pub struct Search {
    pub(super) index: Arc<Index>,
}

pub(super) fn open_index(platform: &Platform, settings: &Settings) -> Result<Index> {
    Index::open(platform, settings, &Source::ALL.map(Source::collection))
}

impl Search {
    /// An engine that is down does not stop the start: only searches need it.
    pub(crate) async fn start(platform: &Platform, settings: Settings) -> Result<Arc<Self>> {
        let index = Arc::new(open_index(platform, &settings)?);
        register_metrics(platform, &index);
        platform.tasks.spawn_periodic(Follower::new(platform, index.clone()));
        platform.tasks.spawn(close_at_stop(platform.clone(), index.clone()));
        let until_built = async {
            while index.health.state() == IndexState::Building {
                tokio::time::sleep(START_POLL_INTERVAL).await;
            }
        };
        let _ = tokio::time::timeout(START_TIMEOUT, until_built).await;
        Ok(Arc::new(Self { index }))
    }
}

async fn close_at_stop(platform: Platform, index: Arc<Index>) {
    platform.tasks.stopping().await;
    index.close().await;
}

fn register_metrics(platform: &Platform, index: &Arc<Index>) {
    let lagging = index.clone();
    let help = "How long ago the search index last had every change";
    platform.metrics.sample("search_lag_seconds", help, &[], move || lagging.health.lag().as_secs() as i64);
    let index = index.clone();
    let help = "1 while searches are answered, and 0 while the index is being built or its engine is down";
    platform
        .metrics
        .sample("search_ready", help, &[], move || (index.health.state() == IndexState::Ready).into());
}
