//! A lock that many transactions share, or one holds alone. TiDB has no `LOCK IN SHARE MODE`.
//!
//! A lock is a set of rows in `platform_counter`, its stripes. A shared holder locks one stripe, and the exclusive
//! holder locks them all. On SQLite a transaction holds everything already.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU8, Ordering};

use jishi_kernel::{Result, Timestamp, boxed};

use super::table::{Columns, head};
use super::transaction::Transaction;
use crate::counters::CounterRow;

/// Two shared holders wait for each other only if they are on the same stripe.
const STRIPES: u8 = 128;

/// Random at first, so that instances differ.
static NEXT_STRIPE: LazyLock<AtomicU8> = LazyLock::new(|| AtomicU8::new(rand::random()));

#[boxed]
impl Transaction {
    /// Keeps [`Self::lock_exclusive`] of that name waiting until this transaction ends.
    pub async fn lock_shared(&mut self, name: &str, now: Timestamp) -> Result<()> {
        // Downwards, so that new shared holders do not keep ahead of an exclusive holder, who goes upwards.
        let stripe =
            *self.stripe.get_or_insert_with(|| NEXT_STRIPE.fetch_sub(1, Ordering::Relaxed) % STRIPES);
        self.lock_stripes(name, stripe..stripe + 1, now).await
    }

    /// Waits for every shared holder, and keeps new ones waiting until this transaction ends.
    pub async fn lock_exclusive(&mut self, name: &str, now: Timestamp) -> Result<()> {
        self.lock_stripes(name, 0..STRIPES, now).await
    }

    /// The upsert locks a stripe's row, whether or not it was there.
    async fn lock_stripes(&mut self, name: &str, stripes: std::ops::Range<u8>, now: Timestamp) -> Result<()> {
        if self.connection().is_sqlite() {
            return Ok(());
        }
        let row = |stripe| CounterRow::new(&format!("lock:{name}:{stripe:03}"), 0, now).values();
        let upsert = head::<CounterRow>("INSERT INTO ").push(" VALUES").push_tuples(stripes.map(row));
        self.execute(upsert.push(" ON DUPLICATE KEY UPDATE current_value = 0")).await.map(drop)
    }
}
