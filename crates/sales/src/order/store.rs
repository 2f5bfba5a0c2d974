//! The tables of orders and vouchers.

use std::collections::{BTreeMap, HashMap};

use jishi_events::OrderStatus;
use jishi_kernel::page::PageRequest;
use jishi_kernel::{Cents, Id, MemberId, OrderId, Result, SaleId, Timestamp};
use jishi_platform::db::{ColumnName, Database, Sql, Table, Transaction};

use super::attempt::Rejection;
use super::model::Order;

const LIVE_ORDERS_PER_READ: usize = 10_000;

#[derive(Table)]
#[table("sales_order")]
pub struct OrderRow {
    id: OrderId,
    sale_id: SaleId,
    sale_version: i64,
    member_id: MemberId,
    /// The member's id while the order is live. A unique key on it allows one live order in each sale.
    live_member_id: Option<MemberId>,
    status: OrderStatus,
    rejection: Option<Rejection>,
    price_cents: Cents,
    pay_by: Option<Timestamp>,
    key_digest: Option<i64>,
    created_at: Timestamp,
    updated_at: Timestamp,
}

impl OrderRow {
    fn new(order: &Order) -> Self {
        Self {
            id: order.id,
            sale_id: order.sale_id,
            sale_version: order.snapshot.sale_version,
            member_id: order.member_id,
            live_member_id: order.status.is_live().then_some(order.member_id),
            status: order.status,
            rejection: order.rejection,
            price_cents: order.price_cents,
            pay_by: order.pay_by,
            key_digest: order.key_digest,
            created_at: order.created_at,
            updated_at: order.updated_at,
        }
    }
}

#[derive(Table)]
#[table("sales_voucher")]
struct VoucherRow {
    #[column(key)]
    order_id: OrderId,
    code: String,
    valid_from: Timestamp,
    valid_until: Timestamp,
    created_at: Timestamp,
}

impl VoucherRow {
    /// Returns `None` for an order that has no voucher.
    fn new(order: &Order) -> Option<Self> {
        Some(Self {
            order_id: order.id,
            code: order.voucher_code.clone()?,
            valid_from: order.valid_from?,
            valid_until: order.valid_until?,
            created_at: order.paid_at?,
        })
    }
}

/// An [`Order`] is read from three tables, so each of its columns is named with its table.
const SELECT: &str = "SELECT o.id, o.sale_id, o.sale_version, e.shop_id, e.title, e.voucher_valid_from, \
    e.voucher_valid_seconds, o.member_id, o.status, o.rejection, o.price_cents, o.pay_by, v.code AS voucher_code, \
    v.created_at AS paid_at, v.valid_from, v.valid_until, o.key_digest, o.created_at, o.updated_at \
    FROM sales_order AS o";
/// These are left joins, so that the planner starts from an index of the orders.
const JOINS: &str = " LEFT JOIN sales_edition AS e ON e.sale_id = o.sale_id AND e.version = o.sale_version \
    LEFT JOIN sales_voucher AS v ON v.order_id = o.id";
/// Without this hint, MySQL reads and sorts the whole sale for each page. SQLite takes it as a comment.
pub const FORCE_SALE_INDEX: &str = " /*! FORCE INDEX (idx_sale) */";

const ID: ColumnName<OrderId> = ColumnName::new("o.id");
const SALE_ID: ColumnName<SaleId> = ColumnName::new("o.sale_id");
const MEMBER_ID: ColumnName<MemberId> = ColumnName::new("o.member_id");
const STATUS: ColumnName<OrderStatus> = ColumnName::new("o.status");

fn select_all() -> Sql {
    Sql::new(SELECT).push(JOINS)
}

fn select_of_sale(sale_id: Option<SaleId>) -> Sql {
    match sale_id {
        Some(id) => Sql::new(SELECT).push(FORCE_SALE_INDEX).push(JOINS).and_eq(SALE_ID, id),
        None => select_all(),
    }
}

pub fn select(ids: &[OrderId]) -> Sql {
    select_all().and_in(ID, ids)
}

pub fn select_by_code(code: &str) -> Sql {
    select_all().and("o.id = (SELECT order_id FROM sales_voucher WHERE code = ?)").bind(code)
}

/// Without a `status`, it selects all but the rejected orders.
pub fn select_oldest_first(sale_id: Option<SaleId>, status: Option<OrderStatus>, page: &PageRequest) -> Sql {
    let sql = select_of_sale(sale_id).and_compare(ID, ">", OrderId::new(page.last.unwrap_or(0)));
    let sql = match status {
        Some(status) => sql.and_eq(STATUS, status),
        None => sql.and_compare(STATUS, "<>", OrderStatus::Rejected),
    };
    sql.push(" ORDER BY o.id LIMIT ?").bind(page.rows_to_fetch())
}

/// Without a `status`, it selects the rejected orders too.
pub fn select_newest_first(sale_id: Option<SaleId>, status: Option<OrderStatus>, page: &PageRequest) -> Sql {
    newest_first(select_of_sale(sale_id).and_eq_if_some(STATUS, status), page)
}

/// Selects the newest first.
pub fn select_of_member(member_id: MemberId, status: Option<OrderStatus>, page: &PageRequest) -> Sql {
    newest_first(select_all().and_eq(MEMBER_ID, member_id).and_eq_if_some(STATUS, status), page)
}

fn newest_first(sql: Sql, page: &PageRequest) -> Sql {
    sql.and_compare(ID, "<", OrderId::new(page.last.unwrap_or(i64::MAX)))
        .push(" ORDER BY o.id DESC LIMIT ?")
        .bind(page.rows_to_fetch())
}

fn select_live_orders(sale_id: SaleId) -> Sql {
    Sql::new("SELECT live_member_id, id FROM sales_order").and_eq(OrderRow::SALE_ID, sale_id)
}

pub async fn live_orders_of(
    transaction: &mut Transaction,
    sale_id: SaleId,
    members: &[MemberId],
) -> Result<HashMap<MemberId, OrderId>> {
    let sql = select_live_orders(sale_id).and("live_member_id IN").push_list(members.iter().copied());
    Ok(HashMap::from_iter(transaction.all(sql).await?))
}

/// Reads every live order of the sale, sorted by member.
pub async fn all_live_orders(db: &Database, sale_id: SaleId) -> Result<Vec<(MemberId, OrderId)>> {
    let mut orders: Vec<(MemberId, OrderId)> = Vec::new();
    loop {
        let last = orders.last().map_or(MemberId::new(0), |(member_id, _)| *member_id);
        let sql = select_live_orders(sale_id)
            .and_compare(OrderRow::LIVE_MEMBER_ID, ">", last)
            .push(" ORDER BY live_member_id LIMIT ?")
            .bind(LIVE_ORDERS_PER_READ as i64);
        let page: Vec<(MemberId, OrderId)> = db.all(sql).await?;
        let is_last = page.len() < LIVE_ORDERS_PER_READ;
        orders.extend(page);
        if is_last {
            return Ok(orders);
        }
    }
}

/// Reads the orders that these members placed with an `Idempotency-Key`, by member and the key's digest.
pub async fn orders_by_key(
    transaction: &mut Transaction,
    sale_id: SaleId,
    members: &[MemberId],
) -> Result<HashMap<(MemberId, i64), OrderId>> {
    // The `+ 0` keeps both databases from reading the whole sale by its own index.
    let sql = Sql::new("SELECT member_id, key_digest, id FROM sales_order WHERE sale_id + 0 = ?")
        .bind(sale_id)
        .and("key_digest IS NOT NULL")
        .and_compare(OrderRow::STATUS, "<>", OrderStatus::Rejected)
        .and_in(OrderRow::MEMBER_ID, members);
    let rows: Vec<(MemberId, i64, OrderId)> = transaction.all(sql).await?;
    Ok(rows.into_iter().map(|(member_id, key_digest, id)| ((member_id, key_digest), id)).collect())
}

pub async fn insert(transaction: &mut Transaction, orders: &[&Order]) -> Result<()> {
    let rows = Vec::from_iter(orders.iter().copied().map(OrderRow::new));
    transaction.insert_rows::<OrderRow>(&rows).await
}

/// Skips the orders that have no voucher.
pub async fn insert_vouchers(transaction: &mut Transaction, orders: &[&Order]) -> Result<()> {
    let rows = Vec::from_iter(orders.iter().copied().filter_map(VoucherRow::new));
    transaction.insert_rows::<VoucherRow>(&rows).await
}

/// For orders that no longer wait for payment. Those with the same status and time share a statement.
pub async fn update_statuses(transaction: &mut Transaction, orders: &[&Order]) -> Result<()> {
    let mut groups = BTreeMap::<_, Vec<OrderId>>::new();
    for order in orders {
        groups.entry((order.status, order.updated_at)).or_default().push(order.id);
    }
    for ((status, updated_at), ids) in groups {
        let mut sql = OrderRow::update()
            .set(OrderRow::STATUS, status)
            .set(OrderRow::UPDATED_AT, updated_at)
            .set(OrderRow::PAY_BY, None);
        if !status.is_live() {
            sql = sql.set(OrderRow::LIVE_MEMBER_ID, None);
        }
        transaction.execute(sql.and_in(OrderRow::ID, &ids)).await?;
    }
    Ok(())
}
