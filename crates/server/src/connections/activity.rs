//! Whether a connection is in use.
//!
//! A check at intervals takes the place of hyper's timeout for a request's head. That timeout sets a timer, and wakes
//! the connection once more, for every request.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

const BEFORE_FIRST_REQUEST: u64 = u64::MAX;
/// An HTTP/2 connection stays busy. Its pings tell whether the client is still there.
const BUSY: u64 = u64::MAX - 1;

/// One of the two constants, or else the milliseconds for which the connection has at least been idle. Each request
/// sets it twice, so it has no lock.
pub struct Activity(AtomicU64);

impl Default for Activity {
    fn default() -> Self {
        Self(BEFORE_FIRST_REQUEST.into())
    }
}

impl Activity {
    pub fn mark_busy(&self) {
        self.0.store(BUSY, Ordering::Relaxed);
    }

    pub fn mark_idle(&self) {
        self.0.store(0, Ordering::Relaxed);
    }

    /// Call it once in each `interval`. It is also true for a connection that has sent no request.
    pub fn is_abandoned(&self, interval: Duration, max_idle: Duration, has_unsent_reply: bool) -> bool {
        let count_interval = |state| match state {
            BEFORE_FIRST_REQUEST | BUSY => None,
            _ if has_unsent_reply => Some(0),
            idle_ms => Some(idle_ms + interval.as_millis() as u64),
        };
        match self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, count_interval) {
            Ok(idle_ms) => !has_unsent_reply && Duration::from_millis(idle_ms) >= max_idle,
            Err(state) => state == BEFORE_FIRST_REQUEST,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn checks_until_abandoned(activity: &Activity, has_unsent_reply: bool) -> Option<usize> {
        (1..100).find(|_| activity.is_abandoned(SECOND, 3 * SECOND, has_unsent_reply))
    }

    #[test]
    fn only_the_time_after_the_last_reply_is_sent_counts_as_idle() {
        let activity = Activity::default();
        assert_eq!(checks_until_abandoned(&activity, false), Some(1));
        activity.mark_busy();
        assert_eq!(checks_until_abandoned(&activity, false), None);
        activity.mark_idle();
        assert_eq!(checks_until_abandoned(&activity, true), None);
        // The first check may follow the reply at once, so three seconds are certain only at the fourth.
        assert_eq!(checks_until_abandoned(&activity, false), Some(4));
        activity.mark_idle();
        assert_eq!(checks_until_abandoned(&activity, false), Some(4));
    }
}
