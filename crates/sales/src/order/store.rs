use std::collections::HashMap;

use jishi_kernel::page::PageRequest;
use jishi_kernel::{Cents, Id, MemberId, Result};
use jishi_platform::db::{Database, FromRow, Row, Sql, Transaction};

use super::model::{Order, OrderId, OrderStatus, Rejection};
use crate::SaleId;

const HOLDERS_PER_READ: usize = 10_000;
const SELECT: &str = "SELECT id, sale_id, member_id, status, rejection, price_cents, pay_by, created_at, updated_at FROM sales_order";

pub fn select(ids: &[OrderId]) -> Sql {
    Sql::new(SELECT).push(" WHERE id IN").push_list(ids.iter().map(|id| id.get()))
}

/// Without a `status`, all but the rejected.
pub fn select_page(sale_id: SaleId, status: Option<OrderStatus>, page: &PageRequest) -> Sql {
    let sql = Sql::new(SELECT)
        .push(" WHERE sale_id = ? AND id > ?")
        .bind(sale_id.get())
        .bind(page.last.unwrap_or(0));
    let sql = match status {
        Some(status) => sql.push(" AND status = ?").bind(status as i64),
        None => sql.push(" AND status <> ?").bind(OrderStatus::Rejected as i64),
    };
    sql.push(" ORDER BY id LIMIT ?").bind(page.rows_to_fetch())
}

/// Newest first.
pub fn select_of_member(member_id: MemberId, page: &PageRequest) -> Sql {
    let sql = Sql::new(SELECT)
        .push(" WHERE member_id = ? AND id < ? ORDER BY id DESC LIMIT ?")
        .bind(member_id.get());
    sql.bind(page.last.unwrap_or(i64::MAX)).bind(page.rows_to_fetch())
}

impl FromRow for Order {
    fn from_row(row: &Row) -> Result<Self> {
        let status = row.variant("status", &OrderStatus::STORED, |status| status as i64)?;
        let rejection = || row.variant("rejection", &Rejection::ALL, |rejection| rejection as i64);
        Ok(Self {
            id: row.id("id")?,
            sale_id: row.id("sale_id")?,
            member_id: row.id("member_id")?,
            status,
            rejection: (status == OrderStatus::Rejected).then(rejection).transpose()?,
            price_cents: Cents(row.get("price_cents")?),
            pay_by: row.optional("pay_by")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
        })
    }
}

fn select_holders(sale_id: SaleId) -> Sql {
    Sql::new("SELECT live_member_id, id FROM sales_order WHERE sale_id = ?").bind(sale_id.get())
}

fn typed((member_id, order_id): (i64, i64)) -> (MemberId, OrderId) {
    (Id::new(member_id), Id::new(order_id))
}

/// The live orders of these members.
pub async fn holders_among(
    transaction: &mut Transaction,
    sale_id: SaleId,
    members: Vec<MemberId>,
) -> Result<HashMap<MemberId, OrderId>> {
    let sql =
        select_holders(sale_id).push(" AND live_member_id IN").push_list(members.into_iter().map(Id::get));
    Ok(transaction.all(sql).await?.into_iter().map(typed).collect())
}

/// Every live order, sorted by member.
pub async fn all_holders(db: &Database, sale_id: SaleId) -> Result<Vec<(MemberId, OrderId)>> {
    let mut holders: Vec<(MemberId, OrderId)> = Vec::new();
    loop {
        let last = holders.last().map_or(0, |(member_id, _)| member_id.get());
        let sql = select_holders(sale_id).push(" AND live_member_id > ? ORDER BY live_member_id LIMIT ?");
        let page: Vec<(i64, i64)> = db.all(sql.bind(last).bind(HOLDERS_PER_READ as i64)).await?;
        let is_last = page.len() < HOLDERS_PER_READ;
        holders.extend(page.into_iter().map(typed));
        if is_last {
            return Ok(holders);
        }
    }
}

pub async fn insert(transaction: &mut Transaction, orders: &[Order]) -> Result<()> {
    let target = "sales_order (id, sale_id, member_id, live_member_id, status, rejection, price_cents, pay_by, \
                  created_at, updated_at)";
    let row = |order: &Order| {
        [
            order.id.get().into(),
            order.sale_id.get().into(),
            order.member_id.get().into(),
            order.status.is_live().then_some(order.member_id.get()).into(),
            (order.status as i64).into(),
            order.rejection.map(|rejection| rejection as i64).into(),
            order.price_cents.0.into(),
            order.pay_by.into(),
            order.created_at.into(),
            order.updated_at.into(),
        ]
    };
    transaction.insert(target, orders.iter().map(row).collect()).await
}
