use std::collections::{BTreeMap, HashMap};

use jishi_kernel::page::PageRequest;
use jishi_kernel::{Cents, Id, MemberId, OrderId, Result, SaleId};
use jishi_platform::db::{Database, FromRow, Row, Sql, Transaction};

use super::attempt::Rejection;
use super::model::Edition;
use super::{Order, OrderStatus};

const HOLDERS_PER_READ: usize = 10_000;
const SELECT: &str = "SELECT o.id, o.sale_id, o.sale_version, e.shop_id, e.title, e.voucher_valid_from, \
    e.voucher_valid_seconds, o.member_id, o.status, o.rejection, o.price_cents, o.pay_by, v.code, \
    v.created_at AS paid_at, v.valid_from, v.valid_until, o.key_digest, o.created_at, o.updated_at \
    FROM sales_order AS o";
/// Left joins, so that the orders' own indexes lead.
const JOINS: &str = " LEFT JOIN sales_edition AS e ON e.sale_id = o.sale_id AND e.version = o.sale_version \
    LEFT JOIN sales_voucher AS v ON v.order_id = o.id";
/// MySQL would read the whole sale by its other index, and sort it, for each page. To SQLite this is a comment.
pub const BY_SALE: &str = " /*! FORCE INDEX (idx_sale) */";

pub fn select(ids: &[OrderId]) -> Sql {
    Sql::new(SELECT).push(JOINS).push(" WHERE o.id IN").push_list(ids.iter().map(|id| id.get()))
}

pub fn select_by_code(code: &str) -> Sql {
    Sql::new(SELECT)
        .push(JOINS)
        .push(" WHERE o.id = (SELECT order_id FROM sales_voucher WHERE code = ?)")
        .bind(code)
}

/// Without a `status`, all but the rejected.
pub fn select_page(sale_id: Option<SaleId>, status: Option<OrderStatus>, page: &PageRequest) -> Sql {
    let hint = if sale_id.is_some() { BY_SALE } else { "" };
    let sql = Sql::new(SELECT).push(hint).push(JOINS).push(" WHERE o.id > ?").bind(page.last.unwrap_or(0));
    let sql = match sale_id {
        Some(sale_id) => sql.push(" AND o.sale_id = ?").bind(sale_id.get()),
        None => sql,
    };
    let sql = match status {
        Some(status) => sql.push(" AND o.status = ?").bind(status as i64),
        None => sql.push(" AND o.status <> ?").bind(OrderStatus::Rejected as i64),
    };
    sql.push(" ORDER BY o.id LIMIT ?").bind(page.rows_to_fetch())
}

/// Newest first, with the rejected ones.
pub fn select_latest(sale_id: Option<SaleId>, status: Option<OrderStatus>, page: &PageRequest) -> Sql {
    let hint = if sale_id.is_some() { BY_SALE } else { "" };
    let sql =
        Sql::new(SELECT).push(hint).push(JOINS).push(" WHERE o.id < ?").bind(page.last.unwrap_or(i64::MAX));
    let sql = sale_id.into_iter().fold(sql, |sql, id| sql.push(" AND o.sale_id = ?").bind(id.get()));
    let sql = status.into_iter().fold(sql, |sql, status| sql.push(" AND o.status = ?").bind(status as i64));
    sql.push(" ORDER BY o.id DESC LIMIT ?").bind(page.rows_to_fetch())
}

/// Newest first.
pub fn select_of_member(member_id: MemberId, status: Option<OrderStatus>, page: &PageRequest) -> Sql {
    let sql = Sql::new(SELECT).push(JOINS).push(" WHERE o.member_id = ? AND o.id < ?");
    let sql = sql.bind(member_id.get()).bind(page.last.unwrap_or(i64::MAX));
    let sql = match status {
        Some(status) => sql.push(" AND o.status = ?").bind(status as i64),
        None => sql,
    };
    sql.push(" ORDER BY o.id DESC LIMIT ?").bind(page.rows_to_fetch())
}

impl FromRow for Order {
    fn from_row(row: &Row) -> Result<Self> {
        let status = row.variant("status", &OrderStatus::STORED, |status| status as i64)?;
        let rejection = || row.variant("rejection", &Rejection::ALL, |rejection| rejection as i64);
        Ok(Self {
            id: row.id("id")?,
            sale_id: row.id("sale_id")?,
            shop_id: row.id("shop_id")?,
            title: row.get("title")?,
            member_id: row.id("member_id")?,
            status,
            rejection: (status == OrderStatus::Rejected).then(rejection).transpose()?,
            price_cents: Cents(row.get("price_cents")?),
            pay_by: row.optional("pay_by")?,
            voucher_code: row.optional("code")?,
            paid_at: row.optional("paid_at")?,
            valid_from: row.optional("valid_from")?,
            valid_until: row.optional("valid_until")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
            key_digest: row.optional("key_digest")?,
            edition: Edition {
                version: row.get("sale_version")?,
                voucher_valid_from: row.optional("voucher_valid_from")?,
                voucher_valid_seconds: row.get("voucher_valid_seconds")?,
            },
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

/// The orders that these members have placed under a key, by member and key.
pub async fn keyed_among(
    transaction: &mut Transaction,
    sale_id: SaleId,
    members: Vec<MemberId>,
) -> Result<HashMap<(MemberId, i64), OrderId>> {
    if members.is_empty() {
        return Ok(HashMap::new());
    }
    // The `+ 0` keeps both databases from reading the whole sale by its own index.
    let sql = Sql::new(
        "SELECT member_id, key_digest, id FROM sales_order \
         WHERE sale_id + 0 = ? AND key_digest IS NOT NULL AND status <> ? AND member_id IN",
    );
    let sql = sql.bind(sale_id.get()).bind(OrderStatus::Rejected as i64).push_ids(&members);
    let rows: Vec<(i64, i64, i64)> = transaction.all(sql).await?;
    Ok(rows.into_iter().map(|(member_id, key, id)| ((Id::new(member_id), key), Id::new(id))).collect())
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
    let target = "sales_order (id, sale_id, sale_version, member_id, live_member_id, status, rejection, \
                  price_cents, pay_by, key_digest, created_at, updated_at)";
    let row = |order: &Order| {
        [
            order.id.get().into(),
            order.sale_id.get().into(),
            order.edition.version.into(),
            order.member_id.get().into(),
            order.status.is_live().then_some(order.member_id.get()).into(),
            (order.status as i64).into(),
            order.rejection.map(|rejection| rejection as i64).into(),
            order.price_cents.0.into(),
            order.pay_by.into(),
            order.key_digest.into(),
            order.created_at.into(),
            order.updated_at.into(),
        ]
    };
    transaction.insert(target, orders.iter().map(row).collect()).await
}

/// For those of `orders` that have a voucher.
pub async fn insert_vouchers(transaction: &mut Transaction, orders: &[Order]) -> Result<()> {
    let rows = orders.iter().filter_map(|order| {
        let code = order.voucher_code.as_deref()?;
        Some([
            order.id.get().into(),
            code.into(),
            order.valid_from.into(),
            order.valid_until.into(),
            order.paid_at.into(),
        ])
    });
    transaction
        .insert("sales_voucher (order_id, code, valid_from, valid_until, created_at)", rows.collect())
        .await
}

/// For orders that no longer wait for payment. Those that changed alike share a statement.
pub async fn update_statuses(
    transaction: &mut Transaction,
    orders: impl Iterator<Item = &Order>,
) -> Result<()> {
    let mut alike = BTreeMap::<_, Vec<i64>>::new();
    for Order { id, status, updated_at, .. } in orders {
        alike.entry((*status as i64, status.is_live(), *updated_at)).or_default().push(id.get());
    }
    for ((status, is_live, updated_at), ids) in alike {
        let sql = Sql::new("UPDATE sales_order SET status = ?, updated_at = ?, pay_by = NULL");
        let sql =
            sql.bind(status).bind(updated_at).push(if is_live { "" } else { ", live_member_id = NULL" });
        transaction.execute(sql.push(" WHERE id IN").push_list(ids)).await?;
    }
    Ok(())
}
