//! One request's use of the index.

use std::sync::Arc;

use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{Error, Result, boxed};
use jishi_platform::fair::{FairSemaphore, Permit};

use crate::engine::{Checkpoint, Engine};
use crate::query::{Hit, Query};

/// Only a few exist at a time, which bounds the connections and the memory that searches take.
pub struct Session<'a> {
    pub(crate) engine: &'a dyn Engine,
    pub(crate) checkpoint: Checkpoint,
    pub(crate) cores: &'a Arc<FairSemaphore>,
    pub(crate) is_embedded: bool,
    pub(crate) permit: Permit<'a>,
}

#[boxed]
impl Session<'_> {
    /// The page may be short, or empty. Only a missing `next_cursor` is the end.
    pub async fn find(&self, query: &Query, page: &PageRequest) -> Result<Page<Hit>> {
        let _core = if self.is_embedded { Some(self.cores.acquire().await?) } else { None };
        query.run(self.engine, &self.checkpoint, page).await
    }

    /// Runs work such as highlighting, on the cores that searches may use.
    pub async fn compute<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let core = self.cores.clone().acquire_owned().await?;
        let work_with_permit = move || {
            // The permit lasts as long as the work, even if the caller is dropped.
            let _core = core;
            work()
        };
        tokio::task::spawn_blocking(work_with_permit).await.map_err(Error::internal)
    }

    /// Gives the turn to the next search, after a short pause if this caller floods the queue.
    pub async fn finish(self) {
        self.permit.release_paced().await;
    }
}
