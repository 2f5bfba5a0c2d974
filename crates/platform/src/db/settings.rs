//! Where the database is, and the limits of its pool.

use std::time::Duration;

use super::location::Location;

#[derive(Clone, Debug)]
pub struct DatabaseSettings {
    pub location: Location,
    pub pool: PoolSettings,
}

#[derive(Clone, Copy, Debug)]
pub struct PoolSettings {
    /// The two sizes apply to MySQL only.
    pub min_connections: u32,
    pub max_connections: u32,
    pub timeout: Duration,
    pub slow_after: Duration,
}

impl PoolSettings {
    /// For work that is not a server's.
    pub const SMALL: Self = Self {
        min_connections: 0,
        max_connections: 4,
        timeout: Duration::from_secs(5),
        slow_after: Duration::MAX,
    };
}
