//! Paces work whose cost grows with its bytes. On a fast network, such work could otherwise keep every core busy.

use std::time::Duration;

use jishi_kernel::Result;

use super::semaphore::FairSemaphore;

/// About what a gigabit link carries.
const BYTES_PER_SECOND: f64 = 100e6;
/// A wait takes at least a millisecond, in which the link carries about this much.
const MIN_PACED_BYTES: usize = 128 * 1024;
const MAX_WAIT: Duration = Duration::from_secs(10);

/// Callers share it in rotation.
pub struct Bandwidth(FairSemaphore);

impl Bandwidth {
    /// `what` completes "too many … are waiting".
    pub const fn new(what: &'static str) -> Self {
        Self(FairSemaphore::new(what, 1, MAX_WAIT))
    }

    /// Waits until `bytes` may be handled. Less than 128 KB passes at once.
    pub async fn wait_for(&self, bytes: usize) -> Result<()> {
        if bytes < MIN_PACED_BYTES {
            return Ok(());
        }
        let _permit = self.0.acquire().await?;
        tokio::time::sleep(Duration::from_secs_f64(bytes as f64 / BYTES_PER_SECOND)).await;
        Ok(())
    }
}
