use jishi_kernel::page::PageRequest;
use jishi_kernel::{Cents, Id, OrderId, PaymentId, Result};
use jishi_platform::db::{Database, FromRow, Row, Sql, Transaction};

use super::{OwedBecause, Payment, PaymentStatus};
use crate::Order;

const ORDERS_PER_READ: usize = 1024;
const SELECT: &str = "SELECT id, order_id, reference, amount_cents, status, owed_because, created_at, updated_at FROM sales_payment";

pub fn select(id: PaymentId) -> Sql {
    Sql::new(SELECT).push(" WHERE id = ?").bind(id.get())
}

pub fn select_by_references(references: Vec<&str>) -> Sql {
    Sql::new(SELECT).push(" WHERE reference IN").push_list(references)
}

pub fn select_of_orders(ids: impl Iterator<Item = OrderId>) -> Sql {
    Sql::new(SELECT).push(" WHERE order_id IN").push_list(ids.map(Id::get))
}

pub async fn of_orders(db: &Database, orders: &[Order]) -> Result<Vec<Payment>> {
    let mut payments = Vec::new();
    for orders in orders.chunks(ORDERS_PER_READ) {
        payments.extend(db.all(select_of_orders(orders.iter().map(|order| order.id))).await?);
    }
    Ok(payments)
}

pub fn select_page(
    status: Option<PaymentStatus>,
    order_id: Option<OrderId>,
    reference: Option<String>,
    page: &PageRequest,
) -> Sql {
    let mut sql = Sql::new(SELECT).push(" WHERE id > ?").bind(page.last.unwrap_or(0));
    if let Some(status) = status {
        sql = sql.push(" AND status = ?").bind(status as i64);
    }
    if let Some(order_id) = order_id {
        sql = sql.push(" AND order_id = ?").bind(order_id.get());
    }
    if let Some(reference) = reference {
        sql = sql.push(" AND reference = ?").bind(reference);
    }
    sql.push(" ORDER BY id LIMIT ?").bind(page.rows_to_fetch())
}

impl FromRow for Payment {
    fn from_row(row: &Row) -> Result<Self> {
        use OwedBecause::{AlreadyPaid, Refunded, TooLate, WrongAmount};
        use PaymentStatus::{Applied, OwedBack, Returned};
        let status = row.variant("status", &[Applied, OwedBack, Returned], |status| status as i64)?;
        let because =
            || row.variant("owed_because", &[TooLate, AlreadyPaid, WrongAmount, Refunded], |why| why as i64);
        Ok(Self {
            id: row.id("id")?,
            order_id: row.id("order_id")?,
            reference: row.get("reference")?,
            amount_cents: Cents(row.get("amount_cents")?),
            status,
            owed_because: (status != Applied).then(because).transpose()?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
        })
    }
}

pub async fn insert(transaction: &mut Transaction, payments: &[Payment]) -> Result<()> {
    let target =
        "sales_payment (id, order_id, reference, amount_cents, status, owed_because, created_at, updated_at)";
    let row = |payment: &Payment| {
        [
            payment.id.get().into(),
            payment.order_id.get().into(),
            payment.reference.as_str().into(),
            payment.amount_cents.0.into(),
            (payment.status as i64).into(),
            payment.owed_because.map(|why| why as i64).into(),
            payment.created_at.into(),
            payment.updated_at.into(),
        ]
    };
    transaction.insert(target, payments.iter().map(row).collect()).await
}

pub async fn update(transaction: &mut Transaction, payment: &Payment) -> Result<()> {
    let sql = Sql::new("UPDATE sales_payment SET status = ?, owed_because = ?, updated_at = ? WHERE id = ?");
    let sql = sql.bind(payment.status as i64).bind(payment.owed_because.map(|why| why as i64));
    transaction.execute(sql.bind(payment.updated_at).bind(payment.id.get())).await.map(drop)
}
