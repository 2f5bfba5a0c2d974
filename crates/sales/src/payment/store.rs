//! The table of payments.

use jishi_kernel::{OrderId, Result};
use jishi_platform::db::{Database, Sql, Table, Transaction};

use super::model::Payment;
use crate::order::model::Order;

const ORDERS_PER_READ: usize = 1024;

pub fn select_by_references(references: &[String]) -> Sql {
    Payment::select().and_in(Payment::REFERENCE, references)
}

pub fn select_of_orders(ids: &[OrderId]) -> Sql {
    Payment::select().and_in(Payment::ORDER_ID, ids)
}

pub async fn of_orders(db: &Database, orders: &[Order]) -> Result<Vec<Payment>> {
    let mut payments = Vec::new();
    for orders in orders.chunks(ORDERS_PER_READ) {
        let ids = Vec::from_iter(orders.iter().map(|order| order.id));
        payments.extend(db.all(select_of_orders(&ids)).await?);
    }
    Ok(payments)
}

pub async fn update_status(transaction: &mut Transaction, payment: &Payment) -> Result<()> {
    let sql = Payment::update()
        .set(Payment::STATUS, payment.status)
        .set(Payment::OWED_BECAUSE, payment.owed_because)
        .set(Payment::UPDATED_AT, payment.updated_at)
        .and_eq(Payment::ID, payment.id);
    transaction.execute(sql).await.map(drop)
}
