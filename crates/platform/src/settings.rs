//! The settings of the platform.

use std::time::Duration;

use crate::db::{DatabaseSettings, Migration};
use crate::redis::RedisSettings;

#[derive(Clone, Debug)]
pub struct Settings {
    pub database: DatabaseSettings,
    /// The migrations of every domain, in the order in which they apply.
    pub migrations: &'static [Migration],
    pub redis: RedisSettings,
    pub cache_bytes: u64,
    pub audit_retention: Duration,
    pub has_rate_limits: bool,
    pub bounds: Bounds,
}

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// The most writes that wait in one lane of a batcher.
    pub write_queue: usize,
    /// The timeout of a call over HTTP.
    pub call_timeout: Duration,
    /// The timeout of sending a batch of events to a broker.
    pub broker_timeout: Duration,
}
