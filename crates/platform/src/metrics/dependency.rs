//! The latency and errors of each thing that Jishi calls.

use std::time::Duration;

use tokio::time::Instant;

use super::{Histogram, Metrics};

/// With a bound at 200 ms, where the alert is.
const SECONDS: [f64; 11] = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 1.0, 5.0];

#[derive(Clone)]
pub struct Dependency {
    answered: Histogram,
    failed: Histogram,
}

impl Metrics {
    pub fn dependency(&self, name: &str) -> Dependency {
        let series = |result| {
            let labels = [("dependency", name), ("result", result)];
            self.histogram("dependency_seconds", "Calls to other systems", &labels, || {
                Histogram::new(SECONDS)
            })
        };
        Dependency { answered: series("ok"), failed: series("error") }
    }
}

impl Dependency {
    pub fn record(&self, took: Duration, is_ok: bool) {
        let histogram = if is_ok { &self.answered } else { &self.failed };
        histogram.observe(took.as_secs_f64());
    }

    pub async fn time<T, E>(&self, call: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        self.time_with(call, Result::is_ok).await
    }

    /// Like [`Self::time`], with `is_ok` to tell a success from a failure.
    pub async fn time_with<T>(&self, call: impl Future<Output = T>, is_ok: impl FnOnce(&T) -> bool) -> T {
        let started = Instant::now();
        let outcome = call.await;
        self.record(started.elapsed(), is_ok(&outcome));
        outcome
    }
}
