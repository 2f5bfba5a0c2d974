//! What other domains ask about orders. These check no permission.

use jishi_kernel::{OrderId, Result, Timestamp, boxed};
use jishi_platform::Platform;
use jishi_platform::db::{Database, Sql};

use super::model::Order;
use super::payment_clock::PaymentClock;
use super::store;

const ORDERS_PER_READ: usize = 1024;

/// Returns those that are stored, in any order, without their vouchers' codes.
#[boxed]
pub async fn find_orders(platform: &Platform, ids: &[OrderId]) -> Result<Vec<Order>> {
    let mut orders = Vec::with_capacity(ids.len());
    for ids in ids.chunks(ORDERS_PER_READ) {
        let stored: Vec<Order> = platform.db.all(store::select(ids)).await?;
        orders.extend(stored.into_iter().map(|order| Order { voucher_code: None, ..order }));
    }
    if orders.iter().all(|order| order.pay_by.is_none()) {
        return Ok(orders);
    }
    let clock = PaymentClock::load(platform).await?;
    Ok(orders.into_iter().map(|order| clock.current(order)).collect())
}

/// Whether at least `count` orders were placed since that time, or as many payments reported. It reads only the
/// newest `count` of each.
#[boxed]
pub async fn has_orders_since(db: &Database, since: Timestamp, count: i64) -> Result<bool> {
    for table in ["sales_order", "sales_payment"] {
        let newest = Sql::new("SELECT created_at FROM ").push(table).push(" ORDER BY id DESC LIMIT ?");
        let times: Vec<Timestamp> = db.all(newest.bind(count)).await?;
        if times.len() as i64 == count && times.last() >= Some(&since) {
            return Ok(true);
        }
    }
    Ok(false)
}
