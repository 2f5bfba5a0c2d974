//! A circuit breaker. It refuses a caller that keeps failing, and then lets one probe at a time through.

use std::time::Duration;

use jishi_kernel::Timestamp;

const FAILURE_WINDOW: Duration = Duration::from_secs(10);
const FAILURES_TO_OPEN: u32 = 200;
const OPEN_DURATION: Duration = Duration::from_secs(10);

pub enum CircuitBreaker {
    Closed { since: Timestamp, calls: u32, failures: u32 },
    Open { until: Timestamp },
}

impl CircuitBreaker {
    pub fn closed(now: Timestamp) -> Self {
        Self::Closed { since: now, calls: 0, failures: 0 }
    }

    /// Returns whether the call is a probe. The error is the time at which the next call may go.
    pub fn try_acquire(&mut self, now: Timestamp) -> Result<bool, Timestamp> {
        match *self {
            Self::Closed { .. } => Ok(false),
            Self::Open { until } if now < until => Err(until),
            // It stays open meanwhile, so a probe that never reports back is simply followed by another.
            Self::Open { .. } => {
                *self = Self::Open { until: now + OPEN_DURATION };
                Ok(true)
            }
        }
    }

    /// Returns whether this call opened it.
    pub fn record(&mut self, is_probe: bool, has_failed: bool, now: Timestamp) -> bool {
        match *self {
            Self::Open { .. } if is_probe && !has_failed => *self = Self::closed(now),
            Self::Closed { since, .. } if since + FAILURE_WINDOW <= now => *self = Self::closed(now),
            _ => {}
        }
        let Self::Closed { calls, failures, .. } = self else { return false };
        *calls += 1;
        *failures += u32::from(has_failed);
        let opens = *failures >= FAILURES_TO_OPEN && *failures * 2 > *calls;
        if opens {
            *self = Self::Open { until: now + OPEN_DURATION };
        }
        opens
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_millis(second * 1000)
    }

    #[test]
    fn failures_that_are_few_among_many_or_far_apart_open_nothing() {
        let mut breaker = CircuitBreaker::closed(at(0));
        assert!((0..3000).all(|call| !breaker.record(false, call % 3 == 0, at(1))));
        assert!((0..3000).all(|call| !breaker.record(false, true, at(20 + call / 19))));
    }

    #[test]
    fn only_a_good_probe_closes_it() {
        let mut breaker = CircuitBreaker::closed(at(0));
        assert_eq!((1..=300).find(|_| breaker.record(false, true, at(1))), Some(200));
        breaker.record(false, false, at(2));
        assert_eq!(
            [9, 11, 12].map(|second| breaker.try_acquire(at(second))),
            [Err(at(11)), Ok(true), Err(at(21))]
        );
        breaker.record(true, true, at(12));
        assert_eq!([13, 21].map(|second| breaker.try_acquire(at(second))), [Err(at(21)), Ok(true)]);
        breaker.record(true, false, at(22));
        assert_eq!(breaker.try_acquire(at(22)), Ok(false));
    }
}
