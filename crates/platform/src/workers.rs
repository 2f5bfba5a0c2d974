//! Runs CPU-bound work away from the threads that serve requests.

use std::time::Duration;

use jishi_kernel::{Error, Result};

use crate::fair::FairSemaphore;

/// Serves its callers in rotation, so a caller who sends much work delays mostly their own.
pub struct WorkerPool {
    semaphore: FairSemaphore,
}

impl WorkerPool {
    /// `what` completes "too many …".
    pub const fn new(what: &'static str, count: usize, max_wait: Duration) -> Self {
        Self::capped(what, count, count, max_wait)
    }

    /// A member or an address uses at most `max_per_member` of the workers, even while others are free.
    pub const fn capped(what: &'static str, count: usize, max_per_member: usize, max_wait: Duration) -> Self {
        Self { semaphore: FairSemaphore::capped(what, count, max_per_member, max_wait) }
    }

    pub async fn run<T: Send + 'static>(
        &'static self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let permit = self.semaphore.acquire().await?;
        let work_with_permit = move || {
            // The permit lasts as long as the work, even if the caller is dropped.
            let _permit = permit;
            work()
        };
        tokio::task::spawn_blocking(work_with_permit).await.map_err(Error::internal)
    }
}
