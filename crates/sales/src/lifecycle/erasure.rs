//! Closes the orders of an erased member: the unpaid ones are cancelled, and unused vouchers refunded.
//!
//! The erasure inserts a row, and its request then closes the stored orders. A job repeats that until no order can
//! arrive any more. The job finishes the work after a crash, and closes orders that were queued or in flight.

use std::sync::Arc;
use std::time::Duration;

use jishi_events::OrderStatus;
use jishi_kernel::{Id, MemberId, OrderId, Result, SaleId, Timestamp, boxed};
use jishi_platform::batcher::{MAX_BATCH, handle_each};
use jishi_platform::db::{Sql, Table, Transaction};
use jishi_platform::jobs::Job;

use super::transition::{Refund, Transition, TransitionRequest};
use crate::Sales;
use crate::limits::former_buyers;
use crate::order::store::OrderRow;

/// Longer than it takes other instances to see the erasure, and to store an order that they accepted before.
const ORDERS_ARRIVE_WITHIN: Duration = Duration::from_secs(60);
const ERASURES_PER_READ: i64 = 256;

/// An erasure that the job has not finished.
#[derive(Table)]
#[table("sales_erasure")]
struct ErasureRow {
    #[column(key)]
    member_id: MemberId,
    created_at: Timestamp,
}

/// What an erasure must learn from Redis before its transaction begins.
pub struct Erasure {
    member_id: MemberId,
    /// The queued sales whose gates hold an order of the member's.
    queued_in: Vec<SaleId>,
}

#[boxed]
impl Erasure {
    /// `handle_hashes` are those of the member's phone and subject.
    pub async fn begin(
        &self,
        transaction: &mut Transaction,
        handle_hashes: &[i64],
        now: Timestamp,
    ) -> Result<()> {
        former_buyers::release_on_erasure(transaction, self.member_id, handle_hashes, &self.queued_in, now)
            .await?;
        transaction.insert_row(&ErasureRow { member_id: self.member_id, created_at: now }).await
    }
}

#[boxed]
impl Sales {
    pub async fn prepare_erasure(&self, member_id: MemberId) -> Result<Erasure> {
        Ok(Erasure { member_id, queued_in: self.gate.sales_reserved_by(member_id).await? })
    }

    /// Call this after the commit of [`Erasure::begin`]. If it fails, the job closes the orders.
    pub async fn close_orders_after_erasure(&self, member_id: MemberId) {
        if let Err(error) = close_orders(self, member_id).await {
            tracing::warn!(%error, "an erased member's orders are left to the job");
        }
    }
}

/// Returns whether it found none to close.
async fn close_orders(sales: &Sales, member_id: MemberId) -> Result<bool> {
    let platform = &sales.platform;
    let open = Sql::new("SELECT id, sale_id, status FROM sales_order")
        .and_eq(OrderRow::MEMBER_ID, member_id)
        .and_in(OrderRow::STATUS, &[OrderStatus::PendingPayment, OrderStatus::Paid])
        .push(" LIMIT ?")
        .bind(MAX_BATCH as i64);
    let mut requests = Vec::new();
    for (order_id, sale_id, status) in platform.db.all::<(OrderId, SaleId, OrderStatus)>(open).await? {
        let transition = match status {
            OrderStatus::PendingPayment => Transition::Cancel,
            _ => Transition::Refund(Refund::MemberErased),
        };
        requests.push(TransitionRequest { order_id, sale_id, at: platform.clock.now(), transition });
    }
    if requests.is_empty() {
        return Ok(true);
    }
    for outcome in handle_each(&*sales.transition_handler, &requests).await {
        // A refusal means that the order has changed since it was read. The job's next run reads it again.
        let _refusal = outcome?;
    }
    Ok(false)
}

async fn finish(sales: &Sales, member_id: MemberId, erased_at: Timestamp) -> Result<()> {
    let platform = &sales.platform;
    // The queue is checked first. Otherwise an order that is stored between the two reads would be missed.
    let no_order_can_arrive = platform.clock.now() >= erased_at + ORDERS_ARRIVE_WITHIN
        && matches!(sales.gate.may_queue_orders_from(erased_at).await, Ok(false));
    if close_orders(sales, member_id).await? && no_order_can_arrive {
        platform.db.execute(ErasureRow::delete().and_eq(ErasureRow::MEMBER_ID, member_id)).await?;
    }
    Ok(())
}

pub fn finish_erasures_job(sales: &Arc<Sales>) -> Job {
    Job::of(sales, "sales.finish_erasures", Duration::from_secs(15), |sales| async move {
        let mut outcome = Ok(());
        let mut after = MemberId::new(0);
        loop {
            let page = ErasureRow::select()
                .and_compare(ErasureRow::MEMBER_ID, ">", after)
                .push(" ORDER BY member_id LIMIT ?")
                .bind(ERASURES_PER_READ);
            let erasures: Vec<ErasureRow> = sales.platform.db.all(page).await?;
            if erasures.is_empty() {
                return outcome;
            }
            for ErasureRow { member_id, created_at } in erasures {
                // One failure must not hold up the others.
                outcome = outcome.and(finish(&sales, member_id, created_at).await);
                after = member_id;
            }
        }
    })
}
