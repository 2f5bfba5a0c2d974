//! Expires the orders whose time to pay has passed.
//!
//! Every instance polls, and the lock of the sale lets one act. A leased job would stall for as long as its
//! lease if its instance were killed. Each sale has a task of its own, so a stuck sale delays no other.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use jishi_events::OrderStatus;
use jishi_kernel::{Id, OrderId, Result, SaleId, Timestamp};
use jishi_platform::Platform;
use jishi_platform::batcher::{MAX_BATCH, handle_each};
use jishi_platform::db::Sql;
use jishi_platform::tasks::PeriodicTask;
use tokio::sync::{Semaphore, watch};

use super::handler::TransitionHandler;
use super::transition::{Transition, TransitionRequest};
use crate::order::store::OrderRow;

/// Lets a payment that arrived just in time reach the lock first.
const GRACE_PERIOD: Duration = Duration::from_millis(300);
/// Few enough that a payment which waits for the same lock is hardly delayed.
const ORDERS_PER_READ: usize = 2 * MAX_BATCH;
/// How long the next read waits for the sales' tasks. A slower sale is skipped until its task ends.
const SALE_TASK_TIMEOUT: Duration = Duration::from_millis(500);

pub fn start(platform: &Platform, handler: Arc<TransitionHandler>) {
    let permits = Arc::new(Semaphore::new(2 * platform.db.write_lanes()));
    platform.tasks.spawn_periodic(ExpiryTask {
        platform: platform.clone(),
        handler,
        permits,
        running: HashMap::new(),
    });
}

struct ExpiryTask {
    platform: Platform,
    handler: Arc<TransitionHandler>,
    /// Bounds the connections in use.
    permits: Arc<Semaphore>,
    /// Each channel closes when its sale's task ends.
    running: HashMap<SaleId, watch::Sender<()>>,
}

impl PeriodicTask for ExpiryTask {
    const NAME: &'static str = "expiring unpaid orders";
    const PAUSE: Duration = Duration::from_millis(250);

    async fn step(&mut self) -> Result<()> {
        loop {
            self.running.retain(|_, task| !task.is_closed());
            let at = self.platform.clock.now();
            let overdue: Vec<(OrderId, SaleId)> = self.platform.db.all(self.select_overdue(at)).await?;
            let mut by_sale = HashMap::<_, Vec<_>>::new();
            for &(order_id, sale_id) in &overdue {
                let request = TransitionRequest { order_id, sale_id, at, transition: Transition::Expire };
                by_sale.entry(sale_id).or_default().push(request);
            }
            let tasks =
                Vec::from_iter(by_sale.into_iter().map(|(sale_id, requests)| self.spawn(sale_id, requests)));
            if overdue.len() < ORDERS_PER_READ {
                return Ok(());
            }
            let _ =
                tokio::time::timeout(SALE_TASK_TIMEOUT, join_all(tasks.iter().map(watch::Sender::closed)))
                    .await;
        }
    }
}

impl ExpiryTask {
    fn select_overdue(&self, now: Timestamp) -> Sql {
        // `NOT IN` of an empty list would match nothing, so the list gets an id that no sale has.
        let skipped = self.running.keys().copied().chain([SaleId::new(0)]);
        Sql::new("SELECT id, sale_id FROM sales_order")
            .and_compare(OrderRow::PAY_BY, "<=", now - GRACE_PERIOD)
            .and_eq(OrderRow::STATUS, OrderStatus::PendingPayment)
            .and("sale_id NOT IN")
            .push_list(skipped)
            .push(" ORDER BY pay_by LIMIT ?")
            .bind(ORDERS_PER_READ as i64)
    }

    fn spawn(&mut self, sale_id: SaleId, requests: Vec<TransitionRequest>) -> watch::Sender<()> {
        let handler = self.handler.clone();
        let permits = self.permits.clone();
        let (task, alive) = watch::channel(());
        self.platform.tasks.spawn_until_stop(async move {
            let _alive = alive;
            let permit = permits.acquire().await;
            let outcomes = handle_each(&*handler, &requests).await;
            drop(permit);
            if let Some(error) = outcomes.into_iter().find_map(|outcome| outcome.flatten().err()) {
                tracing::warn!(sale = sale_id.get(), %error, "unpaid orders could not be expired and will be retried");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        });
        self.running.insert(sale_id, task.clone());
        task
    }
}
