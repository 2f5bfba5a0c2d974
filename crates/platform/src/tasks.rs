//! Background tasks that stop together.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use jishi_kernel::{Error, Result};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone, Default)]
pub struct Tasks {
    tracker: TaskTracker,
    stopping: CancellationToken,
}

impl Tasks {
    /// Runs a task that [`Self::stop`] waits for. If it loops, it must watch [`Self::stopping`].
    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        // Boxed, so that all kinds of task share one copy of the runtime's code.
        self.tracker.spawn(task.boxed());
    }

    /// Awaits work that goes on even if the caller is dropped.
    pub async fn run_to_completion<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        self.tracker.spawn(work).await.map_err(Error::internal)?
    }

    /// Runs a task that has nothing to finish, and is dropped at shutdown.
    pub fn spawn_until_stop(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.spawn(self.stopping.clone().run_until_cancelled_owned(task.boxed()).map(drop));
    }

    /// Calls `task.step` until shutdown, with a pause after each call. Of failures in a row, only the first is logged.
    pub fn spawn_periodic<T: PeriodicTask>(&self, mut task: T) {
        self.spawn_until_stop(async move {
            let mut is_failing = false;
            loop {
                let outcome = catch_panic(task.step()).await;
                log_change(T::NAME, is_failing, &outcome);
                is_failing = outcome.is_err();
                tokio::time::sleep(T::PAUSE).await;
            }
        });
    }

    pub async fn stopping(&self) {
        self.stopping.cancelled().await;
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.is_cancelled()
    }

    pub(crate) async fn stop(&self) {
        self.stopping.cancel();
        self.tracker.close();
        if tokio::time::timeout(SHUTDOWN_TIMEOUT, self.tracker.wait()).await.is_err() {
            tracing::warn!("background work did not finish in time; the next instance will take it up");
        }
    }
}

fn log_change(task: &str, was_failing: bool, outcome: &Result<()>) {
    match (outcome, was_failing) {
        (Err(error), false) => tracing::warn!(%error, "{task} is failing and will be retried"),
        (Ok(()), true) => tracing::info!("{task} works again"),
        _ => {}
    }
}

/// Periodic work that every instance does for itself. For work that one instance does for all, see `jobs`.
pub trait PeriodicTask: Send + 'static {
    const NAME: &'static str;
    const PAUSE: Duration;

    fn step(&mut self) -> impl Future<Output = Result<()>> + Send;
}

/// Turns a panic into an error, so that a bug in one piece of work does not end the loop that others wait on.
pub(crate) async fn catch_panic<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|_| Err(Error::internal("a task panicked")))
}
