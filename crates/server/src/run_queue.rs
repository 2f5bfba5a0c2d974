//! Shares the threads that serve requests, once they fall behind.
//!
//! Tokio runs its tasks in order of arrival, so a caller with a thousand requests delays each step of an order by a
//! thousand tasks. While the threads are behind, requests wait here instead, where callers are served in rotation.

use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak, mpsc};
use std::task::Poll;
use std::time::{Duration, Instant};

use jishi_kernel::Result;
use jishi_platform::fair::{FairSemaphore, Owner, Priority, Requester};
use tokio::runtime::Handle;

/// An order takes about ten steps, and each may wait this long for a thread.
const MAX_LAG: Duration = Duration::from_millis(10);
const PROBE_PAUSE: Duration = Duration::from_millis(10);
/// Requests take turns for this long after the last sign of lag.
const CALM_TIME: Duration = Duration::from_millis(250);
/// Enough to keep a thread busy between two looks at the sockets.
const RUNNABLE_PER_THREAD: usize = 8;
const MAX_WAIT: Duration = Duration::from_secs(10);

pub struct RunQueue {
    is_behind: AtomicBool,
    /// Taking turns moves the lag from Tokio's queue to this one.
    has_long_wait: AtomicBool,
    runnable: FairSemaphore,
}

impl RunQueue {
    pub fn start() -> Arc<Self> {
        let runtime = Handle::current();
        let queue = Arc::new(Self {
            is_behind: AtomicBool::new(false),
            has_long_wait: AtomicBool::new(false),
            runnable: FairSemaphore::new(
                "requests",
                RUNNABLE_PER_THREAD * runtime.metrics().num_workers(),
                MAX_WAIT,
            ),
        });
        let watched = Arc::downgrade(&queue);
        // A thread of its own, because the runtime's timers are late just when it lags.
        std::thread::spawn(move || watch(&watched, &runtime));
        queue
    }

    pub fn is_behind(&self) -> bool {
        self.is_behind.load(Ordering::Relaxed)
    }

    /// The request then runs until its next wait. It holds nothing while it waits for the database.
    pub async fn wait_for_turn(&self, requester: Requester) -> Result<()> {
        // A payment service is one caller who works for many, so it gets every second turn.
        let owner = if requester.priority == Priority::Staff { Owner::Everyone } else { requester.owner };
        let started = Instant::now();
        let _permit = self.runnable.acquire_as(owner).await?;
        // In a task of its own, because a request is polled twice at its start, which would end a plain yield.
        let _ = tokio::spawn(tokio::task::yield_now()).await;
        if started.elapsed() > MAX_LAG {
            self.has_long_wait.store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}

fn watch(queue: &Weak<RunQueue>, runtime: &Handle) {
    let mut calm_from = Instant::now();
    while let Some(queue) = queue.upgrade() {
        let (probe, ended) = mpsc::channel::<()>();
        runtime.spawn(async move {
            // A task from another thread has passed only the global queue.
            go_to_back_of_queue().await;
            drop(probe);
        });
        let has_lag = ended.recv_timeout(MAX_LAG) == Err(mpsc::RecvTimeoutError::Timeout);
        if queue.has_long_wait.swap(false, Ordering::Relaxed) || has_lag {
            calm_from = Instant::now() + CALM_TIME;
        }
        queue.is_behind.store(Instant::now() < calm_from, Ordering::Relaxed);
        std::thread::sleep(PROBE_PAUSE);
    }
}

/// Lets the tasks that wait for this thread run first. After Tokio's `yield_now`, the task could run before them.
pub(crate) async fn go_to_back_of_queue() {
    let mut has_yielded = false;
    poll_fn(|context| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use jishi_kernel::{Id, MemberId};
    use parking_lot::Mutex;
    use tokio::task::JoinSet;

    use super::*;

    const FLOOD: usize = 200;

    /// How many of a flood's requests run before one that arrives after them all.
    async fn served_before(latecomer: Requester) -> usize {
        let queue = RunQueue::start();
        let served = Arc::new(Mutex::new(Vec::new()));
        let flood = std::iter::repeat_n(Requester::member(MemberId::new(1)), FLOOD);
        let requests = flood.chain([latecomer]).map(|requester| {
            let (queue, served) = (queue.clone(), served.clone());
            async move {
                let mut turn = Box::pin(queue.wait_for_turn(requester));
                // As a connection does.
                assert!(turn.as_mut().now_or_never().is_none());
                turn.await.unwrap();
                served.lock().push(requester);
            }
        });
        JoinSet::from_iter(requests).join_all().await;
        served.lock().iter().position(|requester| *requester == latecomer).unwrap()
    }

    #[tokio::test]
    async fn another_member_and_a_service_overtake_a_flood() {
        for latecomer in [Requester::member(MemberId::new(2)), Requester::EVERYONE] {
            assert!(served_before(latecomer).await < FLOOD / 4);
        }
    }

    #[tokio::test]
    async fn requests_take_turns_once_the_thread_lags_and_stop_when_it_is_calm() {
        let queue = RunQueue::start();
        let deadline = Instant::now() + Duration::from_secs(60);
        // This blocks the runtime's only thread.
        while !queue.is_behind() {
            assert!(Instant::now() < deadline, "the lag was not noticed");
            std::thread::sleep(PROBE_PAUSE);
        }
        while queue.is_behind() {
            assert!(Instant::now() < deadline, "the calm was not noticed");
            tokio::time::sleep(PROBE_PAUSE).await;
        }
    }
}
