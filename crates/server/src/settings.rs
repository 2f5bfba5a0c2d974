use std::time::Duration;

use ipnet::IpNet;
use jishi_platform::traffic::Rates;

use crate::cors::Origins;

pub struct Settings {
    pub trusted_proxies: Vec<IpNet>,
    pub cors_origins: Option<Origins>,
    pub has_access_log: bool,
    pub limits: Limits,
    pub capacity: Capacity,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub connections: i64,
    /// For a connection's first request to arrive, for any JSON body, and for a client that stops reading while
    /// there is little room for replies.
    pub client_timeout: Duration,
    /// For each later request to arrive, and for a client that stops reading.
    pub idle_timeout: Duration,
}

#[derive(Clone, Copy)]
pub struct Capacity {
    pub rates: Rates,
    pub requests: i64,
    /// For requests' bodies, and as much again for replies.
    pub body_bytes: i64,
}
