//! The last minutes of this instance's metrics, for a team that has no Prometheus.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::Timestamp;
use jishi_platform::Platform;
use jishi_platform::metrics::SECONDS;
use parking_lot::Mutex;

const SAMPLE_INTERVAL: Duration = Duration::from_secs(5);
const MAX_SAMPLES: usize = 120;
/// Requests to these routes are not counted.
const PROBE_ROUTES: [&str; 3] = ["/healthz", "/readyz", "/metrics"];

/// Totals since the instance started.
#[derive(Clone, Default)]
struct Counts {
    requests: f64,
    failures: f64,
    seconds: f64,
    /// How many took at most each of [`SECONDS`].
    within: [f64; SECONDS.len()],
    cache_reads: f64,
    cache_misses: f64,
}

impl Counts {
    fn read(metrics: &str) -> Self {
        let mut counts = Self::default();
        for line in metrics.lines() {
            let Some((series, Ok(value))) =
                line.rsplit_once("} ").map(|(series, value)| (series, value.parse::<f64>()))
            else {
                continue;
            };
            let (name, labels) = series.split_once('{').unwrap_or_default();
            let label = |wanted| {
                labels
                    .split(',')
                    .find_map(|pair| Some(pair.strip_prefix(wanted)?.strip_prefix('=')?.trim_matches('"')))
            };
            let is_failure = label("status").is_some_and(|status| status.starts_with('5'))
                || matches!(label("result"), Some("internal" | "unavailable"));
            match name
                .strip_prefix("jishi_http_request_seconds")
                .or(name.strip_prefix("jishi_grpc_request_seconds"))
            {
                _ if label("route").is_some_and(|route| PROBE_ROUTES.contains(&route)) => {}
                Some("_count") => {
                    counts.requests += value;
                    counts.failures += if is_failure { value } else { 0.0 };
                }
                Some("_sum") => counts.seconds += value,
                Some(_) => {
                    let bound = label("le").and_then(|bound| bound.parse().ok());
                    if let Some(bucket) = SECONDS.iter().position(|seconds| Some(*seconds) == bound) {
                        counts.within[bucket] += value;
                    }
                }
                None if name == "jishi_cache_reads_total" => {
                    counts.cache_reads += value;
                    counts.cache_misses += if label("level") == Some("database") { value } else { 0.0 };
                }
                None => {}
            }
        }
        counts
    }

    fn since(&self, old: &Self, at: Timestamp) -> Sample {
        let requests = self.requests - old.requests;
        let reads = self.cache_reads - old.cache_reads;
        let p99_bucket =
            (0..SECONDS.len()).find(|bucket| self.within[*bucket] - old.within[*bucket] >= 0.99 * requests);
        Sample {
            at,
            requests_per_second: requests / SAMPLE_INTERVAL.as_secs_f64(),
            failures_per_second: (self.failures - old.failures) / SAMPLE_INTERVAL.as_secs_f64(),
            mean_ms: (requests > 0.0).then(|| 1000.0 * (self.seconds - old.seconds) / requests),
            p99_bound_ms: (requests > 0.0).then(|| 1000.0 * SECONDS[p99_bucket.unwrap_or(SECONDS.len() - 1)]),
            cache_hit_percent: (reads > 0.0)
                .then(|| 100.0 * (1.0 - (self.cache_misses - old.cache_misses) / reads)),
        }
    }
}

#[derive(Clone)]
pub struct Sample {
    pub at: Timestamp,
    pub requests_per_second: f64,
    pub failures_per_second: f64,
    pub mean_ms: Option<f64>,
    pub p99_bound_ms: Option<f64>,
    pub cache_hit_percent: Option<f64>,
}

#[derive(Default)]
pub struct Traffic(Mutex<VecDeque<Sample>>);

impl Traffic {
    pub fn watch(platform: &Platform) -> Arc<Self> {
        let traffic = Arc::new(Self::default());
        let metrics = platform.metrics.clone();
        let clock = platform.clock.clone();
        let watched = traffic.clone();
        platform.tasks.spawn_until_stop(async move {
            let read = || Counts::read(&metrics.render().unwrap_or_default());
            let mut old = read();
            loop {
                tokio::time::sleep(SAMPLE_INTERVAL).await;
                let new = read();
                let mut samples = watched.0.lock();
                samples.push_back(new.since(&old, clock.now()));
                if samples.len() > MAX_SAMPLES {
                    samples.pop_front();
                }
                old = new;
            }
        });
        traffic
    }

    /// Oldest first.
    pub fn samples(&self) -> Vec<Sample> {
        self.0.lock().iter().cloned().collect()
    }
}
