//! How far the consumers are behind. It is measured apart from them, since it matters most when they are stuck.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use jishi_kernel::Result;
use redis::Script;

use super::StreamHandler;
use crate::Platform;
use crate::metrics::Gauge;
use crate::tasks::PeriodicTask;

static MEASURE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("measure.lua")));

pub(super) struct Lag<S> {
    platform: Platform,
    settler: Arc<S>,
    /// As last listed, for when the database is what holds them up.
    streams: Vec<String>,
    entries: Gauge,
    seconds: Gauge,
}

impl<S: StreamHandler> Lag<S> {
    pub fn new(platform: &Platform, settler: Arc<S>) -> Self {
        let gauge = |name, help| platform.metrics.gauge(name, help, &[("name", S::NAME)]);
        Self {
            platform: platform.clone(),
            settler,
            streams: Vec::new(),
            entries: gauge("stream_lag_entries", "Entries that were answered 202 and are not settled"),
            seconds: gauge("stream_lag_seconds", "The age of the oldest of them"),
        }
    }
}

impl<S: StreamHandler> PeriodicTask for Lag<S> {
    const NAME: &'static str = "measuring the streams";
    const PAUSE: Duration = Duration::from_secs(2);

    async fn step(&mut self) -> Result<()> {
        let Some(link) = self.platform.redis.draining_link() else { return Ok(()) };
        if let Ok(streams) = self.settler.streams().await {
            self.streams = streams;
        }
        let (mut entries, mut oldest_ms) = (0, 0);
        for stream in &self.streams {
            let (length, age_ms): (i64, i64) = link.run(&MEASURE.key(stream)).await?;
            (entries, oldest_ms) = (entries + length, oldest_ms.max(age_ms));
        }
        self.entries.set(entries);
        self.seconds.set(oldest_ms / 1000);
        Ok(())
    }
}
