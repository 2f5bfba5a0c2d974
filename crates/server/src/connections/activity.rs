//! Whether a connection is in use.
//!
//! A check at intervals takes the place of hyper's timeout for a request's head. That timeout sets a timer, and wakes
//! the connection once more, for every request.

use std::time::Duration;

use parking_lot::Mutex;

#[derive(Default)]
pub struct Activity(Mutex<Phase>);

#[derive(Default)]
enum Phase {
    #[default]
    BeforeFirstRequest,
    /// An HTTP/2 connection stays in this phase. Its pings tell whether the client is still there.
    Busy,
    /// For at least so long.
    Idle(Duration),
}

impl Activity {
    pub fn mark_busy(&self) {
        *self.0.lock() = Phase::Busy;
    }

    pub fn mark_idle(&self) {
        *self.0.lock() = Phase::Idle(Duration::ZERO);
    }

    /// Call it once in each `interval`. It is also true for a connection that has sent no request.
    pub fn is_abandoned(&self, interval: Duration, max_idle: Duration, has_unsent_reply: bool) -> bool {
        match &mut *self.0.lock() {
            Phase::BeforeFirstRequest => true,
            Phase::Busy => false,
            Phase::Idle(idle) if has_unsent_reply => {
                *idle = Duration::ZERO;
                false
            }
            Phase::Idle(idle) => std::mem::replace(idle, *idle + interval) >= max_idle,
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
