//! Orders take and return points inside their own transaction.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use jishi_kernel::{MemberId, OrderId, Result};
use jishi_platform::Write;
use jishi_platform::db::{Reader, Transaction};
use jishi_points::{OrderPoints, Points, Spending};
use jishi_sales::ports::{LockedAccounts, PointsAccounts};

pub struct MemberPoints(pub Arc<Points>);

struct BatchSpending(Spending);

impl PointsAccounts for MemberPoints {
    fn wait_for_queued(&self, member_id: MemberId) -> BoxFuture<'_, Result<()>> {
        self.0.wait_for_queued(member_id)
    }

    fn has_tier(&self, member_id: MemberId, level: i64) -> BoxFuture<'_, Result<bool>> {
        self.0.has_tier(member_id, level)
    }

    fn lock<'a>(
        &'a self,
        write: &'a mut Write,
        members: &'a [MemberId],
    ) -> BoxFuture<'a, Result<Box<dyn LockedAccounts>>> {
        Box::pin(async move {
            let spending = self.0.begin_spending(write, members).await?;
            Ok(Box::new(BatchSpending(spending)) as Box<dyn LockedAccounts>)
        })
    }

    fn give_back<'a>(
        &'a self,
        write: &'a mut Write,
        orders: &'a [(MemberId, OrderId)],
    ) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move { self.0.return_to_members(write, &order_points(orders)).await })
    }
}

impl LockedAccounts for BatchSpending {
    fn take(&mut self, member_id: MemberId, order_id: OrderId, points: i64, title: &str) -> Result<bool> {
        self.0.take(OrderPoints { member_id, order_id }, points, title)
    }

    fn save(self: Box<Self>, write: &mut Write) -> BoxFuture<'_, Result<()>> {
        self.0.save(write)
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
