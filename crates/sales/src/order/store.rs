//! The tables of orders and vouchers.

use std::collections::{BTreeMap, HashMap};

use jishi_events::{OrderStatus, RefundCause};
use jishi_kernel::input::Choice;
use jishi_kernel::page::PageRequest;
use jishi_kernel::{Cents, Id, MemberId, OrderId, Result, SaleId, Timestamp};
use jishi_platform::db::{ColumnName, Database, Sql, Table, Transaction};
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

use super::attempt::Rejection;
use super::model::Order;

/// More than one member can hold.
const LIVE_ORDERS_PER_READ: usize = 10_000;

#[derive(Table)]
#[table("sales_order")]
pub struct OrderRow {
    id: OrderId,
    sale_id: SaleId,
    sale_version: i64,
    member_id: MemberId,
    /// The member's id while the order is live. A unique key allows one live order in each slot of a sale.
    live_member_id: Option<MemberId>,
    slot: i64,
    status: OrderStatus,
    rejection: Option<Rejection>,
    refund_cause: Option<RefundCause>,
    price_cents: Cents,
    pay_by: Option<Timestamp>,
    due_at: Option<Timestamp>,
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
            slot: order.slot,
            status: order.status,
            rejection: order.rejection,
            refund_cause: order.refund_cause,
            price_cents: order.price_cents,
            pay_by: order.pay_by,
            due_at: order.due_at,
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
    v.created_at AS paid_at, v.valid_from, v.valid_until, o.key_digest, o.created_at, o.updated_at, \
    e.price_points, e.face_value_cents, e.is_refundable, o.refund_cause, o.slot, o.due_at \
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

/// The two tabs of a member's vouchers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, Choice, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum VoucherFilter {
    Usable,
    Lapsed,
}

/// Which of a member's orders to list.
#[derive(Clone, Copy, Default)]
pub struct MemberFilter {
    pub status: Option<OrderStatus>,
    pub sale_id: Option<SaleId>,
    pub voucher: Option<VoucherFilter>,
}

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

pub fn select_sale_ids(ids: &[OrderId]) -> Sql {
    Sql::new("SELECT id, sale_id FROM sales_order").and_in(OrderRow::ID, ids)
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

/// Selects each order's id and status, newest first.
pub fn select_statuses(sale_id: Option<SaleId>, page: &PageRequest) -> Sql {
    let select = Sql::new("SELECT o.id, o.status FROM sales_order AS o");
    let hint = if sale_id.is_some() { FORCE_SALE_INDEX } else { "" };
    newest_first(select.push(hint).and_eq_if_some(SALE_ID, sale_id), page)
}

/// Selects the newest first.
pub fn select_of_member(
    member_id: MemberId,
    filter: MemberFilter,
    now: Timestamp,
    page: &PageRequest,
) -> Sql {
    let mut sql = select_all().and_eq(MEMBER_ID, member_id).and_eq_if_some(STATUS, filter.status);
    if let Some(sale_id) = filter.sale_id {
        // The `+ 0` keeps both databases from reading the whole sale by its own index.
        sql = sql.and("o.sale_id + 0 = ?").bind(sale_id);
    }
    let sql = match filter.voucher {
        None => sql,
        Some(VoucherFilter::Usable) => {
            sql.and_eq(STATUS, OrderStatus::Paid).and("v.valid_until > ?").bind(now)
        }
        Some(VoucherFilter::Lapsed) => sql
            .and("v.valid_until <= ? AND (o.status = ? OR o.status = ? AND o.updated_at >= v.valid_until)")
            .bind(now)
            .bind(OrderStatus::Paid)
            .bind(OrderStatus::Refunded),
    };
    newest_first(sql, page)
}

/// Selects the id and status of each live order that the member has in the sale.
pub fn select_held(sale_id: SaleId, member_id: MemberId) -> Sql {
    Sql::new("SELECT id, status FROM sales_order")
        .and_eq(OrderRow::SALE_ID, sale_id)
        .and_eq(OrderRow::LIVE_MEMBER_ID, member_id)
}

fn newest_first(sql: Sql, page: &PageRequest) -> Sql {
    sql.and_compare(ID, "<", OrderId::new(page.last.unwrap_or(i64::MAX)))
        .push(" ORDER BY o.id DESC LIMIT ?")
        .bind(page.rows_to_fetch())
}

/// A live order, and its slot.
pub type HeldOrder = (OrderId, i64);

pub async fn live_orders_of(
    transaction: &mut Transaction,
    sale_id: SaleId,
    members: &[MemberId],
) -> Result<HashMap<MemberId, Vec<HeldOrder>>> {
    // No `FORCE INDEX`: MySQL would then trust its statistics, and read the whole index while they are out of date.
    let sql = Sql::new("SELECT live_member_id, id, slot FROM sales_order")
        .and_eq(OrderRow::SALE_ID, sale_id)
        .and("live_member_id IN")
        .push_list(members.iter().copied());
    let mut held = HashMap::<_, Vec<_>>::new();
    for (member_id, id, slot) in transaction.all::<(MemberId, OrderId, i64)>(sql).await? {
        held.entry(member_id).or_default().push((id, slot));
    }
    Ok(held)
}

/// Reads every live order of the sale, sorted by member.
pub async fn all_live_orders(db: &Database, sale_id: SaleId) -> Result<Vec<(MemberId, OrderId)>> {
    let mut orders: Vec<(MemberId, OrderId)> = Vec::new();
    let mut first = MemberId::new(0);
    loop {
        let sql = Sql::new("SELECT live_member_id, id FROM sales_order")
            .and_eq(OrderRow::SALE_ID, sale_id)
            .and_compare(OrderRow::LIVE_MEMBER_ID, ">=", first)
            .push(" ORDER BY live_member_id LIMIT ?")
            .bind(LIVE_ORDERS_PER_READ as i64);
        let page: Vec<(MemberId, OrderId)> = db.all(sql).await?;
        let Some(&(last, _)) = page.get(LIVE_ORDERS_PER_READ - 1) else {
            orders.extend(page);
            return Ok(orders);
        };
        // The page may end within one member's orders, so the next starts with that member.
        orders.extend(page.into_iter().filter(|(member_id, _)| *member_id != last));
        first = last;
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

/// For orders that no longer wait for payment. Those with the same new values share a statement.
pub async fn update_statuses(transaction: &mut Transaction, orders: &[&Order]) -> Result<()> {
    let mut groups = BTreeMap::<_, Vec<OrderId>>::new();
    for order in orders {
        groups
            .entry((order.status, order.refund_cause, order.due_at, order.updated_at))
            .or_default()
            .push(order.id);
    }
    for ((status, refund_cause, due_at, updated_at), ids) in groups {
        let mut sql = OrderRow::update()
            .set(OrderRow::STATUS, status)
            .set(OrderRow::REFUND_CAUSE, refund_cause)
            .set(OrderRow::DUE_AT, due_at)
            .set(OrderRow::UPDATED_AT, updated_at)
            .set(OrderRow::PAY_BY, None);
        if !status.is_live() {
            sql = sql.set(OrderRow::LIVE_MEMBER_ID, None);
        }
        transaction.execute(sql.and_in(OrderRow::ID, &ids)).await?;
    }
    Ok(())
}

/// For orders whose status stays. Each has had its reminder and is now due at its deadline, or has nothing more due.
pub async fn update_due_times(transaction: &mut Transaction, orders: &[&Order]) -> Result<()> {
    const TO_DEADLINE: &str = "UPDATE sales_order SET due_at = \
        COALESCE(pay_by, (SELECT v.valid_until FROM sales_voucher AS v WHERE v.order_id = sales_order.id)) WHERE id IN";
    const TO_NOTHING: &str = "UPDATE sales_order SET due_at = NULL WHERE id IN";
    let (reminded, finished): (Vec<&Order>, Vec<&Order>) =
        orders.iter().partition(|order| order.due_at.is_some());
    for (update, orders) in [(TO_DEADLINE, reminded), (TO_NOTHING, finished)] {
        if !orders.is_empty() {
            transaction.execute(Sql::new(update).push_list(orders.iter().map(|order| order.id))).await?;
        }
    }
    Ok(())
}
