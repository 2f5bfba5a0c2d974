//! Work that keeps a core busy, off the threads that serve requests.

use std::time::Duration;

use jishi_kernel::{Error, Result};

use crate::fair::FairSemaphore;

/// Callers take turns, so one who sends much work waits for it themselves.
pub struct WorkerPool {
    turns: FairSemaphore,
}

impl WorkerPool {
    /// `what` completes "too many …".
    pub const fn new(what: &'static str, count: usize, max_wait: Duration) -> Self {
        Self { turns: FairSemaphore::new(what, count, max_wait) }
    }

    pub async fn run<T: Send + 'static>(
        &'static self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let turn = self.turns.acquire().await?;
        tokio::task::spawn_blocking(move || (work(), turn).0).await.map_err(Error::internal)
    }
}

// SHIM: use WorkerPool
pub use self::WorkerPool as Workers;
