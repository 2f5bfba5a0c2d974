//! Spreads a flood of connections over time. Served at once, thousands of them would keep every core busy.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use jishi_kernel::Result;
use jishi_platform::fair::{FairSemaphore, Owner};

/// A gateway that opens a connection for each request stays below this, however many requests it sends.
const MAX_UNPACED_CONNECTIONS: usize = 512;
const STARTS_PER_TURN: usize = 4;
const TURN: Duration = Duration::from_millis(1);
/// A connection that resumes may start 200 streams, which take about a tenth of this to refuse.
const RESUME_INTERVAL: Duration = Duration::from_millis(25);
const MAX_WAIT: Duration = Duration::from_secs(10);

pub struct ConnectionPacer {
    serving: AtomicUsize,
    starts: FairSemaphore,
    resumes: FairSemaphore,
}

/// Counts a connection as being served, until it is dropped.
pub struct Serving<'a>(&'a ConnectionPacer);

impl ConnectionPacer {
    pub fn new() -> Self {
        Self {
            serving: AtomicUsize::new(0),
            starts: FairSemaphore::new("new connections", STARTS_PER_TURN, MAX_WAIT),
            resumes: FairSemaphore::new("paused connections", 1, MAX_WAIT),
        }
    }

    /// Addresses take turns, so one that floods delays only its own connections.
    pub async fn wait_to_serve(&self, peer: Owner) -> Result<Serving<'_>> {
        if peer != Owner::Everyone && self.serving.load(Ordering::Relaxed) >= MAX_UNPACED_CONNECTIONS {
            let _permit = self.starts.acquire_as(peer).await?;
            tokio::time::sleep(TURN).await;
        }
        self.serving.fetch_add(1, Ordering::Relaxed);
        Ok(Serving(self))
    }

    pub fn is_pausing(&self, peer: Owner) -> bool {
        self.resumes.is_used_by(peer)
    }

    /// For a connection whose requests missed their turns. Its client would otherwise send them again at once.
    pub async fn wait_to_resume(&self, peer: Owner) -> Result<()> {
        if peer != Owner::Everyone {
            let _permit = self.resumes.acquire_as(peer).await?;
            tokio::time::sleep(RESUME_INTERVAL).await;
        }
        Ok(())
    }
}

impl Drop for Serving<'_> {
    fn drop(&mut self) {
        self.0.serving.fetch_sub(1, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn connections_wait_only_while_many_are_served_and_a_gateways_never_do() {
        let pacer = ConnectionPacer::new();
        let address = Owner::Address([192, 0, 2, 1].into());
        let at_once = |peer| pacer.wait_to_serve(peer).now_or_never().map(Result::unwrap);
        let mut served = Vec::from_iter((0..MAX_UNPACED_CONNECTIONS).map(|_| at_once(address).unwrap()));
        assert!(at_once(address).is_none());
        assert!(at_once(Owner::Everyone).is_some());
        assert!(pacer.wait_to_serve(address).await.is_ok());
        served.pop();
        assert!(at_once(address).is_some());
    }

    #[tokio::test]
    async fn a_connection_that_missed_turns_pauses_unless_it_is_a_gateways() {
        let pacer = ConnectionPacer::new();
        let address = Owner::Address([192, 0, 2, 1].into());
        let mut pause = Box::pin(pacer.wait_to_resume(address));
        assert!(pause.as_mut().now_or_never().is_none());
        assert!(pacer.is_pausing(address) && !pacer.is_pausing(Owner::Address([192, 0, 2, 2].into())));
        assert!(pacer.wait_to_resume(Owner::Everyone).now_or_never().is_some());
        assert!(pause.await.is_ok());
        assert!(!pacer.is_pausing(address));
    }
}
