//! A lock that many transactions share, or one holds alone. TiDB has no `LOCK IN SHARE MODE`.
//!
//! A lock is a set of rows in `platform_counter`, its lanes. A sharer locks one lane, and the exclusive holder locks them all. On SQLite
//! a transaction holds everything already.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU8, Ordering};

use jishi_kernel::{Result, Timestamp};

use super::{Sql, Transaction};

/// Two sharers wait for each other only if they are in the same lane.
const LANES: u8 = 128;

/// Random at first, so that instances differ.
static NEXT_LANE: LazyLock<AtomicU8> = LazyLock::new(|| AtomicU8::new(rand::random()));

impl Transaction {
    /// Keeps [`Self::lock_exclusive`] of that name waiting until this transaction ends.
    pub async fn lock_shared(&mut self, name: &str, now: Timestamp) -> Result<()> {
        // Downwards, so that new sharers do not keep ahead of an exclusive holder, who goes upwards.
        let lane = *self.lane.get_or_insert_with(|| NEXT_LANE.fetch_sub(1, Ordering::Relaxed) % LANES);
        self.lock_lanes(name, lane..lane + 1, now).await
    }

    /// Waits for every sharer, and keeps new ones waiting until this transaction ends.
    pub async fn lock_exclusive(&mut self, name: &str, now: Timestamp) -> Result<()> {
        self.lock_lanes(name, 0..LANES, now).await
    }

    /// The upsert locks a lane's row, whether or not it was there.
    async fn lock_lanes(&mut self, name: &str, lanes: std::ops::Range<u8>, now: Timestamp) -> Result<()> {
        if self.connection().is_sqlite() {
            return Ok(());
        }
        let mut upsert =
            Sql::new("INSERT INTO platform_counter (name, current_value, created_at, updated_at)");
        for (index, lane) in lanes.enumerate() {
            let row = [format!("lock:{name}:{lane:03}").into(), 0.into(), now.into(), now.into()];
            upsert = upsert.push(if index == 0 { " VALUES" } else { "," }).push_tuple(row);
        }
        self.execute(upsert.push(" ON DUPLICATE KEY UPDATE current_value = 0")).await.map(drop)
    }
}
