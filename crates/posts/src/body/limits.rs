//! The limits on a body's size, and on the work of parsing it.

use std::time::Duration;

use jishi_kernel::input::Invalid;
use jishi_platform::workers::WorkerPool;

use crate::errors;

pub const MAX_BYTES: usize = 1 << 20;
pub const MAX_DEPTH: usize = 100;
pub const MAX_NODES: usize = 300_000;
/// Catches what no count of nodes shows in time, such as one tag with 100,000 attributes.
pub const MAX_PARSE_TIME: Duration = Duration::from_secs(if cfg!(debug_assertions) { 30 } else { 1 });

/// The threads that parse and compress bodies. A member gets one, since all four could take every core.
pub static WORKERS: WorkerPool = WorkerPool::capped("posts", 4, 1, Duration::from_secs(10));

pub fn too_long() -> Invalid {
    errors::body_too_long(MAX_BYTES)
}

pub fn too_complex() -> Invalid {
    errors::body_too_complex(MAX_DEPTH, MAX_NODES)
}
