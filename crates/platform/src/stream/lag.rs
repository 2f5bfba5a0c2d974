//! How far the consumers are behind. It is measured apart from them, since it matters most when they are stuck.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use jishi_kernel::Result;
use redis::Script;

use super::handler::StreamHandler;
use crate::Platform;
use crate::metrics::Gauge;
use crate::tasks::PeriodicTask;

static MEASURE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("measure.lua")));

pub(super) struct LagMonitor<S> {
    platform: Platform,
    handler: Arc<S>,
    /// The last list of streams. It is used while the database, which lists them, is down.
    streams: Vec<String>,
    entries: Gauge,
    seconds: Gauge,
}

impl<S: StreamHandler> LagMonitor<S> {
    pub fn new(platform: &Platform, handler: Arc<S>) -> Self {
        let gauge = |name, help| platform.metrics.gauge(name, help, &[("name", S::NAME)]);
        Self {
            platform: platform.clone(),
            handler,
            streams: Vec::new(),
            entries: gauge("stream_lag_entries", "Entries that were answered 202 and are not settled"),
            seconds: gauge("stream_lag_seconds", "The age of the oldest of them"),
        }
    }
}

impl<S: StreamHandler> PeriodicTask for LagMonitor<S> {
    const NAME: &'static str = "measuring the streams";
    const PAUSE: Duration = Duration::from_secs(2);

    async fn step(&mut self) -> Result<()> {
        let Some(link) = self.platform.redis.draining_link() else { return Ok(()) };
        if let Ok(streams) = self.handler.streams().await {
            self.streams = streams;
        }
        let mut entries = 0;
        let mut oldest_ms = 0;
        for stream in &self.streams {
            let (length, age_ms): (i64, i64) = link.run(&MEASURE.key(stream)).await?;
            entries += length;
            oldest_ms = oldest_ms.max(age_ms);
        }
        self.entries.set(entries);
        self.seconds.set(oldest_ms / 1000);
        Ok(())
    }
}
