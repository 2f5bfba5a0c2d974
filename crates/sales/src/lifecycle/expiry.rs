//! Expires the orders whose time to pay has passed.
//!
//! Every instance looks, and the lock of the sale lets one act. A leased job would stall for as long as its
//! lease if its instance were killed.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use jishi_kernel::{Id, Result};
use jishi_platform::Platform;
use jishi_platform::batcher::{Batcher, MAX_BATCH};
use jishi_platform::db::Sql;
use jishi_platform::tasks::Chore;

use super::{Request, Step, Transitions};
use crate::OrderStatus;

/// Few enough that a payment which queues behind them hardly waits.
const ORDERS_PER_READ: usize = 2 * MAX_BATCH;

pub fn keep_expiring(platform: &Platform, steps: Arc<Batcher<Transitions>>) {
    platform.tasks.repeat(Expiry { platform: platform.clone(), steps });
}

struct Expiry {
    platform: Platform,
    steps: Arc<Batcher<Transitions>>,
}

impl Chore for Expiry {
    const NAME: &'static str = "expiring unpaid orders";
    const PAUSE: Duration = Duration::from_millis(250);

    async fn step(&mut self) -> Result<()> {
        loop {
            let at = self.platform.clock.now();
            let due = Sql::new(
                "SELECT id, sale_id FROM sales_order WHERE pay_by <= ? AND status = ? ORDER BY pay_by LIMIT ?",
            );
            let due = due.bind(at).bind(OrderStatus::PendingPayment as i64).bind(ORDERS_PER_READ as i64);
            let due: Vec<(i64, i64)> = self.platform.db.all(due).await?;
            let expire = |&(id, sale_id): &(i64, i64)| {
                self.steps.submit(
                    sale_id,
                    Request { order_id: Id::new(id), sale_id: Id::new(sale_id), at, step: Step::Expire },
                )
            };
            join_all(due.iter().map(expire)).await.into_iter().try_for_each(|outcome| outcome?.map(drop))?;
            if due.len() < ORDERS_PER_READ {
                return Ok(());
            }
        }
    }
}
