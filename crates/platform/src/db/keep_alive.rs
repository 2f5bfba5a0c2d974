//! Keeps MySQL from dropping a pool's idle connections.
//!
//! The pool's own `idle_timeout` cannot do that. Its check resets the idle time of each connection that it leaves open,
//! so one could outlast `wait_timeout` and then be used without a ping.

use std::time::Duration;

use sqlx::MySqlPool;
use tokio_util::task::AbortOnDropHandle;

/// A pool that grows delays one round by another, and two are still well within `wait_timeout`.
const ROUND: Duration = Duration::from_secs(4);

pub(super) fn keep_alive(pool: MySqlPool) -> AbortOnDropHandle<()> {
    AbortOnDropHandle::new(tokio::spawn(async move {
        loop {
            tokio::time::sleep(ROUND / pool.size().max(1)).await;
            if pool.num_idle() > 0 {
                // The pool lends the connection that has idled longest, and pings it when it returns.
                drop(pool.acquire().await);
            }
        }
    }))
}
