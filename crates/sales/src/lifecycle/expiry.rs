//! Expires the orders whose time to pay has passed.
//!
//! Every instance looks, and the lock of the sale lets one act. A leased job would stall for as long as its
//! lease if its instance were killed. Each sale has a task of its own, so one that is stuck holds up no other.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use jishi_kernel::{Id, Result};
use jishi_platform::Platform;
use jishi_platform::batcher::{MAX_BATCH, settle_each};
use jishi_platform::db::Sql;
use jishi_platform::tasks::Chore;
use tokio::sync::{Semaphore, watch};

use super::{Request, Step, Transitions};
use crate::OrderStatus;

/// Lets a payment that arrived just in time reach the lock first.
const GRACE: Duration = Duration::from_millis(300);
/// Few enough that a payment which waits for the same lock hardly notices.
const ORDERS_PER_READ: usize = 2 * MAX_BATCH;
/// A sale that takes longer over one read's orders is passed over until it has finished.
const PATIENCE: Duration = Duration::from_millis(500);

pub fn keep_expiring(platform: &Platform, transitions: Arc<Transitions>) {
    let turns = Arc::new(Semaphore::new(2 * platform.db.write_lanes()));
    platform.tasks.repeat(Expiry { platform: platform.clone(), transitions, turns, busy: HashMap::new() });
}

struct Expiry {
    platform: Platform,
    transitions: Arc<Transitions>,
    /// Bounds the connections in use.
    turns: Arc<Semaphore>,
    /// By sale. Each closes when the sale's task ends.
    busy: HashMap<i64, watch::Sender<()>>,
}

impl Chore for Expiry {
    const NAME: &'static str = "expiring unpaid orders";
    const PAUSE: Duration = Duration::from_millis(250);

    async fn step(&mut self) -> Result<()> {
        loop {
            self.busy.retain(|_, task| !task.is_closed());
            let at = self.platform.clock.now();
            let due = Sql::new(
                "SELECT id, sale_id FROM sales_order WHERE pay_by <= ? AND status = ? AND sale_id NOT IN",
            );
            // No sale has the id 0; an empty list would match nothing.
            let due = due
                .bind(at - GRACE)
                .bind(OrderStatus::PendingPayment as i64)
                .push_list(self.busy.keys().copied().chain([0]));
            let due: Vec<(i64, i64)> = self
                .platform
                .db
                .all(due.push(" ORDER BY pay_by LIMIT ?").bind(ORDERS_PER_READ as i64))
                .await?;
            let mut by_sale = HashMap::<_, Vec<_>>::new();
            for &(id, sale_id) in &due {
                let request =
                    Request { order_id: Id::new(id), sale_id: Id::new(sale_id), at, step: Step::Expire };
                by_sale.entry(sale_id).or_default().push(request);
            }
            let started: Vec<_> =
                by_sale.into_iter().map(|(sale_id, requests)| self.start(sale_id, requests)).collect();
            if due.len() < ORDERS_PER_READ {
                return Ok(());
            }
            let _ = tokio::time::timeout(PATIENCE, join_all(started.iter().map(watch::Sender::closed))).await;
        }
    }
}

impl Expiry {
    fn start(&mut self, sale_id: i64, requests: Vec<Request>) -> watch::Sender<()> {
        let (transitions, turns, (task, alive)) =
            (self.transitions.clone(), self.turns.clone(), watch::channel(()));
        self.platform.tasks.spawn_until_stop(async move {
            let (_alive, turn) = (alive, turns.acquire().await);
            let failure = settle_each(&*transitions, &requests).await.into_iter().find_map(|outcome| outcome.flatten().err());
            drop(turn);
            if let Some(error) = failure {
                tracing::warn!(sale = sale_id, %error, "unpaid orders could not be expired and will be retried");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        });
        self.busy.insert(sale_id, task.clone());
        task
    }
}
