//! Closes the orders of an erased member: the unpaid ones are cancelled, and unused vouchers refunded.
//!
//! The erasure leaves a row, and its request closes what is stored. A job looks again until no order can arrive
//! any more, which finishes after a crash, and catches what was queued or under way.

use std::time::Duration;

use jishi_kernel::{Actor, Id, MemberId, Result, SaleId, Timestamp};
use jishi_platform::Platform;
use jishi_platform::batcher::{MAX_BATCH, settle_each};
use jishi_platform::db::{Sql, Transaction};
use jishi_platform::jobs::Job;

use super::{Request, Step, Transitions};
use crate::gate::Gate;
use crate::limits::former_buyers;
use crate::{OrderStatus, Sales};

/// Longer than other instances take to hear of the erasure, and an order that they took to be stored.
const ORDERS_ARRIVE_WITHIN: Duration = Duration::from_secs(60);
const ERASURES_PER_READ: i64 = 256;
const REFUND_REASON: &str = "the member was erased";

/// What an erasure must learn from Redis before its transaction begins.
pub struct Erasure {
    member_id: MemberId,
    /// The queued sales whose gates hold an order of the member's.
    queued_in: Vec<SaleId>,
}

impl Erasure {
    /// `handle_hashes` are those of the member's phone and subject.
    pub async fn begin(
        &self,
        transaction: &mut Transaction,
        handle_hashes: &[i64],
        now: Timestamp,
    ) -> Result<()> {
        former_buyers::release_for_good(transaction, self.member_id, handle_hashes, &self.queued_in, now)
            .await?;
        let row = [self.member_id.get().into(), now.into()];
        transaction.insert("sales_erasure (member_id, created_at)", vec![row]).await
    }
}

impl Sales {
    pub async fn prepare_erasure(&self, member_id: MemberId) -> Result<Erasure> {
        Ok(Erasure { member_id, queued_in: self.gate.sales_held_by(member_id).await? })
    }

    /// For after the commit of [`Erasure::begin`]. What it leaves undone, the job does.
    pub async fn hasten_erasure(&self, member_id: MemberId) {
        if let Err(error) = close_orders(&self.platform, member_id).await {
            tracing::warn!(%error, "an erased member's orders are left to the job");
        }
    }
}

/// Returns whether it found none to close.
async fn close_orders(platform: &Platform, member_id: MemberId) -> Result<bool> {
    let pending = OrderStatus::PendingPayment as i64;
    let open = Sql::new(
        "SELECT id, sale_id, status FROM sales_order WHERE member_id = ? AND status IN (?, ?) LIMIT ?",
    );
    let open = open.bind(member_id.get()).bind(pending).bind(OrderStatus::Paid as i64).bind(MAX_BATCH as i64);
    let mut requests = Vec::new();
    for (order_id, sale_id, status) in platform.db.all::<(i64, i64, i64)>(open).await? {
        let step = if status == pending {
            Step::Cancel
        } else {
            Step::Refund { actor: Actor::system(), reason: REFUND_REASON.into() }
        };
        requests.push(Request {
            order_id: Id::new(order_id),
            sale_id: Id::new(sale_id),
            at: platform.clock.now(),
            step,
        });
    }
    if requests.is_empty() {
        return Ok(true);
    }
    let transitions = Transitions::new(platform, Gate::new(platform));
    for outcome in settle_each(&transitions, &requests).await {
        // A refusal means that the order has moved on since it was read. The next look sees how.
        let _refusal = outcome?;
    }
    Ok(false)
}

async fn finish(platform: &Platform, member_id: MemberId, erased_at: Timestamp) -> Result<()> {
    // Asked first: an order that leaves the queue after the look below would be missed.
    let is_quiet = platform.clock.now() >= erased_at + ORDERS_ARRIVE_WITHIN
        && matches!(Gate::new(platform).may_hold_orders_from(erased_at).await, Ok(false));
    if close_orders(platform, member_id).await? && is_quiet {
        let done = Sql::new("DELETE FROM sales_erasure WHERE member_id = ?");
        platform.db.execute(done.bind(member_id.get())).await?;
    }
    Ok(())
}

pub fn finishing_erasures() -> Job {
    Job::new("sales.finish_erasures", Duration::from_secs(15), |platform| async move {
        let mut outcome = Ok(());
        let mut after = 0;
        loop {
            let page = Sql::new(
                "SELECT member_id, created_at FROM sales_erasure WHERE member_id > ? ORDER BY member_id LIMIT ?",
            );
            let erasures: Vec<(i64, Timestamp)> =
                platform.db.all(page.bind(after).bind(ERASURES_PER_READ)).await?;
            if erasures.is_empty() {
                return outcome;
            }
            for (member_id, erased_at) in erasures {
                // One failure must not hold up the others.
                outcome = outcome.and(finish(&platform, MemberId::new(member_id), erased_at).await);
                after = member_id;
            }
        }
    })
}
