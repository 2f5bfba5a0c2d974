//! The time, and what to believe when the system's clock jumps.

use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use jiff::SignedDuration;

use crate::Timestamp;

/// The system's time plus an offset, which tests move instead of sleeping.
#[derive(Clone, Debug)]
pub struct Clock(Arc<State>);

#[derive(Debug)]
struct State {
    started: Instant,
    /// Added to the time of day.
    offset_ms: AtomicI64,
    /// Added to the uptime.
    skipped_ms: AtomicI64,
    anchor: Mutex<Anchor>,
}

/// The last time that was believed, and the uptime at that moment.
#[derive(Debug)]
struct Anchor {
    time: Timestamp,
    uptime: Duration,
    /// The uptime at which the clock was first seen to have jumped ahead.
    jump_seen_at: Option<Duration>,
    has_resumed: bool,
}

fn system_time_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

#[cfg(target_os = "linux")]
fn coarse_system_time_ms() -> i64 {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::RealtimeCoarse);
    time.tv_sec * 1000 + time.tv_nsec / 1_000_000
}

#[cfg(not(target_os = "linux"))]
fn coarse_system_time_ms() -> i64 {
    system_time_ms()
}

impl Default for Clock {
    fn default() -> Self {
        let anchor = Anchor {
            time: Timestamp::from_millis(system_time_ms()),
            uptime: Duration::ZERO,
            jump_seen_at: None,
            has_resumed: false,
        };
        Self(Arc::new(State {
            started: Instant::now(),
            offset_ms: AtomicI64::new(0),
            skipped_ms: AtomicI64::new(0),
            anchor: Mutex::new(anchor),
        }))
    }
}

impl Clock {
    /// Clocks that differ by less are taken to agree.
    pub const MAX_SKEW: Duration = Duration::from_secs(30);
    /// How long a jump ahead must last before [`Self::steady_now`] follows it.
    pub const JUMP_BELIEVED_AFTER: Duration = Duration::from_secs(15 * 60);

    pub fn now(&self) -> Timestamp {
        Timestamp::from_millis(system_time_ms() + self.0.offset_ms.load(Ordering::Relaxed))
    }

    /// Behind [`Self::now`] by about one tick of the kernel, 1 to 10 ms, but much cheaper to read.
    pub fn coarse_now(&self) -> Timestamp {
        Timestamp::from_millis(coarse_system_time_ms() + self.0.offset_ms.load(Ordering::Relaxed))
    }

    /// The time of a change to something last changed at `previous`: later than that, even if the other
    /// instance's clock runs ahead of ours. The events of one subject are ordered by it.
    pub fn now_after(&self, previous: Timestamp) -> Timestamp {
        self.now().after(previous)
    }

    /// Something that is said to have happened after this time was stamped by a clock that was ahead.
    pub fn horizon(&self) -> Timestamp {
        self.now() + Self::MAX_SKEW
    }

    /// Monotonic, so a wait that is measured by it does not depend on the time of day.
    pub fn uptime(&self) -> Duration {
        self.0.started.elapsed() + Duration::from_millis(self.0.skipped_ms.load(Ordering::Relaxed) as u64)
    }

    /// The time by which old data is deleted. It ignores a jump ahead until the jump has lasted, so a clock
    /// that is wrong for a few minutes deletes nothing early.
    pub fn steady_now(&self) -> Timestamp {
        let mut anchor = self.anchor();
        let now = self.now();
        let uptime = self.uptime();
        let expected = anchor.time + uptime.saturating_sub(anchor.uptime);
        if now > expected + Self::MAX_SKEW {
            let jump_seen_at = *anchor.jump_seen_at.get_or_insert(uptime);
            if uptime < jump_seen_at + Self::JUMP_BELIEVED_AFTER {
                return expected;
            }
        }
        anchor.time = now;
        anchor.uptime = uptime;
        anchor.jump_seen_at = None;
        now
    }

    /// Tells a new process when the one before it last ran. A machine may boot with a wrong clock, so
    /// [`Self::steady_now`] treats the time in between as a jump. Only the first call counts.
    pub fn resume_from(&self, last_run: Option<Timestamp>) {
        let mut anchor = self.anchor();
        if let Some(last_run) = last_run.filter(|_| !anchor.has_resumed) {
            anchor.time = last_run;
            anchor.uptime = self.uptime();
        }
        anchor.has_resumed = true;
    }

    /// Lets time pass at once, or goes back in time.
    pub fn shift(&self, by: SignedDuration) {
        // Under the lock, so that `steady_now` sees both changes or neither.
        let _anchor = self.anchor();
        self.0.skipped_ms.fetch_add(by.as_millis().max(0) as i64, Ordering::Relaxed);
        self.jump(by);
    }

    /// Sets the time of day while no time passes, as an operator or NTP does.
    pub fn jump(&self, by: SignedDuration) {
        self.0.offset_ms.fetch_add(by.as_millis() as i64, Ordering::Relaxed);
    }

    fn anchor(&self) -> MutexGuard<'_, Anchor> {
        self.0.anchor.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hours_behind(clock: &Clock) -> i64 {
        (clock.now().as_seconds() - clock.steady_now().as_seconds() + 1800) / 3600
    }

    #[test]
    fn a_jump_ahead_is_believed_only_once_it_has_lasted() {
        let clock = Clock::default();
        clock.shift(SignedDuration::from_hours(100));
        assert_eq!(hours_behind(&clock), 0);
        clock.jump(SignedDuration::from_hours(8));
        assert_eq!(hours_behind(&clock), 8);
        clock.shift(SignedDuration::from_mins(14));
        assert_eq!(hours_behind(&clock), 8);
        clock.shift(SignedDuration::from_mins(1));
        assert_eq!(hours_behind(&clock), 0);
    }

    #[test]
    fn the_coarse_time_follows_the_clock_and_is_never_ahead_of_it() {
        let clock = Clock::default();
        let before = clock.now();
        clock.shift(SignedDuration::from_hours(8));
        let coarse = clock.coarse_now();
        assert!(before + Duration::from_hours(7) < coarse && coarse <= clock.now());
    }

    #[test]
    fn the_steady_time_is_never_ahead_of_the_clock() {
        let clock = Clock::default();
        clock.jump(SignedDuration::from_hours(-8));
        assert!(clock.steady_now() <= clock.now());
    }
}
