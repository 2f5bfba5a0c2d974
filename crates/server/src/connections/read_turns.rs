//! Makes a connection take turns to read, while the threads are behind.
//!
//! A request takes its turn when it starts. A client could otherwise keep every thread busy with bytes that start
//! none, such as HTTP/2's pings.

use std::io::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Context, Poll, ready};

use futures_util::FutureExt;
use jishi_platform::fair::{Owner, Requester};
use tokio_util::task::AbortOnDropHandle;

use crate::run_queue::RunQueue;

/// The bound on a request's head, so a request without a long body takes no second turn.
const BYTES_PER_TURN: usize = 16 * 1024;

/// What a connection has read since its last reply or turn.
#[derive(Clone, Default)]
pub struct ReadCount(Arc<AtomicUsize>);

impl ReadCount {
    pub fn reset(&self) {
        self.0.store(0, Ordering::Relaxed);
    }
}

pub struct ReadTurns {
    queue: Arc<RunQueue>,
    peer: Requester,
    count: ReadCount,
    /// A task of its own, because hyper may stop reading, and a turn that is not polled would never end.
    turn: Option<AbortOnDropHandle<jishi_kernel::Result<()>>>,
}

impl ReadTurns {
    pub fn new(queue: Arc<RunQueue>, peer: Requester, count: ReadCount) -> Self {
        Self { queue, peer, count, turn: None }
    }

    pub fn count(&self, bytes: usize) {
        self.count.0.fetch_add(bytes, Ordering::Relaxed);
    }

    /// Ready when the connection may read. A gateway always may, since it passes on only requests.
    pub fn poll_turn(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        if self.count.0.load(Ordering::Relaxed) < BYTES_PER_TURN
            || self.peer.owner == Owner::Everyone
            || !self.queue.is_behind()
        {
            self.turn = None;
            return Poll::Ready(Ok(()));
        }
        let turn = self.turn.get_or_insert_with(|| {
            let queue = self.queue.clone();
            let peer = self.peer;
            AbortOnDropHandle::new(tokio::spawn(async move { queue.wait_for_turn(peer).await }))
        });
        let outcome = ready!(turn.poll_unpin(cx));
        self.turn = None;
        self.count.reset();
        Poll::Ready(outcome?.map_err(Error::other))
    }
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;
    use std::time::{Duration, Instant};

    use super::*;

    fn may_read(turns: &mut ReadTurns) -> bool {
        poll_fn(|cx| turns.poll_turn(cx)).now_or_never().is_some()
    }

    #[tokio::test]
    async fn a_connection_that_reads_much_without_a_reply_takes_turns_unless_it_is_a_gateways() {
        let queue = RunQueue::start();
        let deadline = Instant::now() + Duration::from_secs(60);
        // This blocks the runtime's only thread, which stays behind until the first await.
        while !queue.is_behind() {
            assert!(Instant::now() < deadline, "the lag was not noticed");
            std::thread::sleep(Duration::from_millis(10));
        }
        let mut gateway = ReadTurns::new(queue.clone(), Requester::EVERYONE, ReadCount::default());
        gateway.count(BYTES_PER_TURN);
        assert!(may_read(&mut gateway));

        let count = ReadCount::default();
        let mut turns = ReadTurns::new(queue, Requester::anonymous([192, 0, 2, 1].into()), count.clone());
        turns.count(BYTES_PER_TURN - 1);
        count.reset();
        turns.count(BYTES_PER_TURN - 1);
        assert!(may_read(&mut turns));
        turns.count(1);
        assert!(!may_read(&mut turns));
        poll_fn(|cx| turns.poll_turn(cx)).await.unwrap();
        assert!(may_read(&mut turns));
    }
}
