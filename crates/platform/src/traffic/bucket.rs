//! One instance's view of a token bucket that holds the tokens of one second.

use std::time::{Duration, Instant};

pub(super) struct TokenBucket {
    per_second: f64,
    tokens: f64,
    filled_at: Instant,
    /// How many instances share it. Between reports, each assumes that the others take as much as it does.
    instance_count: f64,
    unreported: u32,
}

impl TokenBucket {
    pub fn full(per_second: u32, now: Instant) -> Self {
        let per_second = per_second.into();
        Self { per_second, tokens: per_second, filled_at: now, instance_count: 1.0, unreported: 0 }
    }

    pub fn has_token(&mut self, now: Instant) -> bool {
        let gained = now.duration_since(self.filled_at).as_secs_f64() * self.per_second;
        self.tokens = (self.tokens + gained).min(self.per_second);
        self.filled_at = now;
        self.tokens >= 1.0
    }

    pub fn take(&mut self) {
        self.tokens -= self.instance_count;
        self.unreported = self.unreported.saturating_add(1);
    }

    /// What was taken since the last report, as the time that it takes to refill.
    pub fn report(&mut self) -> Duration {
        Duration::from_secs_f64(f64::from(std::mem::take(&mut self.unreported)) / self.per_second)
    }

    /// Takes over the shared state, less what was taken here since the report.
    pub fn sync(&mut self, until_full: Duration, instance_count: u32, now: Instant) {
        self.instance_count = instance_count.into();
        self.filled_at = now;
        self.tokens = (1.0 - until_full.as_secs_f64()) * self.per_second
            - f64::from(self.unreported) * self.instance_count;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of the requests that each instance gets every millisecond are admitted in ten seconds.
    fn admitted(per_second: u32, demand: &[u32]) -> u32 {
        let start = Instant::now();
        let mut buckets: Vec<_> = demand.iter().map(|_| TokenBucket::full(per_second, start)).collect();
        let mut full_at = start;
        let mut count = 0;
        for ms in 0..10_000 {
            let now = start + Duration::from_millis(ms);
            for (index, bucket) in buckets.iter_mut().enumerate() {
                if ms < 2 || ms % 100 == index as u64 * 7 % 100 {
                    full_at = full_at.max(now) + bucket.report();
                    bucket.sync(full_at - now, demand.len() as u32, now);
                }
                for _ in 0..demand[index] {
                    if bucket.has_token(now) {
                        bucket.take();
                        count += 1;
                    }
                }
            }
        }
        count
    }

    #[test]
    fn instances_admit_the_rate_between_them_however_the_demand_is_spread() {
        for demand in [&[20][..], &[20, 20], &[20, 0, 0, 0], &[20, 1, 0, 5], &[5; 40]] {
            let count = admitted(5000, demand);
            assert!((49_000..=56_000).contains(&count), "{count} for {demand:?}");
        }
    }

    #[test]
    fn a_rate_below_the_number_of_instances_still_admits() {
        assert!((15..=30).contains(&admitted(2, &[1, 1, 1])));
    }

    #[test]
    fn demand_below_the_rate_is_never_refused() {
        assert_eq!(admitted(5000, &[1, 1, 2]), 40_000);
    }
}
