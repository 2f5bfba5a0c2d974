//! Orders take and return points inside their own transaction.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use jishi_kernel::{MemberId, OrderId, Result, boxed};
use jishi_platform::Write;
use jishi_platform::db::{Reader, Transaction};
use jishi_points::{OrderPoints, Points, Spending};
use jishi_sales::ports::{LockedAccounts, PointsAccounts};

pub struct MemberPoints(pub Arc<Points>);

struct BatchSpending(Spending);

#[boxed]
impl PointsAccounts for MemberPoints {
    // These two run for each order, and `async` would box their futures twice.
    fn wait_for_queued(&self, member_id: MemberId) -> BoxFuture<'_, Result<()>> {
        self.0.wait_for_queued(member_id)
    }

    fn has_tier(&self, member_id: MemberId, level: i64) -> BoxFuture<'_, Result<bool>> {
        self.0.has_tier(member_id, level)
    }

    async fn lock(&self, write: &mut Write, members: &[MemberId]) -> Result<Box<dyn LockedAccounts>> {
        let spending = self.0.begin_spending(write, members).await?;
        Ok(Box::new(BatchSpending(spending)) as Box<dyn LockedAccounts>)
    }

    async fn give_back(&self, write: &mut Write, orders: &[(MemberId, OrderId)]) -> Result<()> {
        self.0.return_to_members(write, &order_points(orders)).await
    }
}

#[boxed]
impl LockedAccounts for BatchSpending {
    fn take(&mut self, member_id: MemberId, order_id: OrderId, points: i64, title: &str) -> Result<bool> {
        self.0.take(OrderPoints { member_id, order_id }, points, title)
    }

    async fn save(self: Box<Self>, write: &mut Write) -> Result<()> {
        self.0.save(write).await
    }
}

/// For the reconciliation: the points that each order took and has not returned.
pub fn points_held_by<'a>(
    snapshot: &'a mut Transaction,
    orders: &'a [(MemberId, OrderId)],
) -> BoxFuture<'a, Result<HashMap<OrderId, i64>>> {
    Box::pin(async move {
        let ledgers =
            jishi_points::order_ledger(&mut Reader::Locking(snapshot), &order_points(orders)).await?;
        let held = ledgers.into_iter().filter(|(_, ledger)| !ledger.is_returned);
        Ok(held.map(|(order_id, ledger)| (order_id, ledger.taken)).collect())
    })
}

fn order_points(orders: &[(MemberId, OrderId)]) -> Vec<OrderPoints> {
    orders.iter().map(|&(member_id, order_id)| OrderPoints { member_id, order_id }).collect()
}
