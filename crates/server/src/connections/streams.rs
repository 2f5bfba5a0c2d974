//! The tasks of HTTP/2 streams.
//!
//! One read of a connection can start 200 of them, and a request takes no turn until its task runs. So a hundred
//! connections could put 20,000 tasks ahead of an order. Instead, connections wait while many tasks have not run yet.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{AbortHandle, Abortable, lazy};
use jishi_kernel::Result;
use jishi_platform::fair::{FairSemaphore, Owner};

use crate::run_queue::go_to_back_of_queue;

/// More than one connection can start, so a single client never waits.
const MAX_BACKLOG: usize = 256;
const MAX_WAIT: Duration = Duration::from_secs(10);

tokio::task_local! {
    static STREAM: AbortHandle;
}

/// Resets the stream that the current task serves. `None` on HTTP/1.
pub fn current() -> Option<AbortHandle> {
    STREAM.try_with(AbortHandle::clone).ok()
}

/// Runs each stream so that it can be reset alone: a gateway's connection carries other callers' streams too.
#[derive(Clone)]
pub struct StreamExecutor(Arc<Backlog>);

struct Backlog {
    /// The tasks that have not run yet.
    length: AtomicUsize,
    next_connection: FairSemaphore,
}

impl StreamExecutor {
    pub fn new() -> Self {
        let next_connection = FairSemaphore::new("connections with new streams", 1, MAX_WAIT);
        Self(Arc::new(Backlog { length: AtomicUsize::new(0), next_connection }))
    }

    pub fn has_backlog(&self) -> bool {
        self.0.length.load(Ordering::Relaxed) > MAX_BACKLOG
    }

    /// Addresses take turns, so one that floods delays mostly its own connections.
    pub async fn wait_for_room(&self, peer: Owner) -> Result<()> {
        let _permit = self.0.next_connection.acquire_as(peer).await?;
        while self.has_backlog() {
            go_to_back_of_queue().await;
        }
        Ok(())
    }
}

impl<F: Future<Output: Send> + Send + 'static> hyper::rt::Executor<F> for StreamExecutor {
    fn execute(&self, stream: F) {
        let backlog = self.0.clone();
        backlog.length.fetch_add(1, Ordering::Relaxed);
        let (handle, registration) = AbortHandle::new_pair();
        let start = lazy(move |_| backlog.length.fetch_sub(1, Ordering::Relaxed));
        tokio::spawn(start.then(|_| STREAM.scope(handle, Abortable::new(stream, registration))).map(drop));
    }
}

#[cfg(test)]
mod tests {
    use hyper::rt::Executor;

    use super::*;

    #[tokio::test]
    async fn connections_wait_until_streams_have_started_and_not_until_they_end() {
        let streams = StreamExecutor::new();
        (0..MAX_BACKLOG).for_each(|_| streams.execute(std::future::pending::<()>()));
        assert!(!streams.has_backlog());
        streams.execute(std::future::pending::<()>());
        assert!(streams.wait_for_room(Owner::Everyone).now_or_never().is_none());
        streams.wait_for_room(Owner::Everyone).await.unwrap();
        assert!(!streams.has_backlog());
    }
}
