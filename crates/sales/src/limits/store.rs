use jishi_kernel::{Id, MemberId, Result, SaleId, Timestamp};
use jishi_platform::db::{FromRow, Row, Sql, Transaction};

use super::Usage;
use crate::OrderStatus;

/// A member's usage in one sale.
pub(super) struct UsageRow {
    pub member_id: MemberId,
    pub sale_id: SaleId,
    pub usage: Usage,
}

pub(super) struct FormerBuyer {
    pub handle_hash: i64,
    pub sale_id: SaleId,
    /// `None` if they were erased.
    pub member_id: Option<MemberId>,
    pub usage: Usage,
}

fn read_usage(row: &Row) -> Result<Usage> {
    Ok(Usage { has_order: row.get("has_order")?, unpaid_orders: row.get("unpaid_orders")? })
}

impl FromRow for UsageRow {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self { member_id: row.id("member_id")?, sale_id: row.id("sale_id")?, usage: read_usage(row)? })
    }
}

impl FromRow for FormerBuyer {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            handle_hash: row.get("handle_hash")?,
            sale_id: row.id("sale_id")?,
            member_id: row.optional("member_id")?.map(MemberId::new),
            usage: read_usage(row)?,
        })
    }
}

/// Rows of a member and a count. The `+ 0` keeps both databases from reading all the orders of the sale.
pub(super) fn count_unpaid(sale_id: SaleId, members: &[MemberId]) -> Sql {
    Sql::new("SELECT member_id, COUNT(*) FROM sales_order WHERE sale_id + 0 = ? AND status IN")
        .bind(sale_id.get())
        .push_list(OrderStatus::UNPAID.map(|status| status as i64))
        .push(" AND member_id IN")
        .push_ids(members)
        .push(" GROUP BY member_id")
}

/// A [`UsageRow`] for each of their orders in a sale that has not ended.
pub(super) fn select_own(members: &[MemberId], now: Timestamp) -> Sql {
    Sql::new("SELECT o.member_id, o.sale_id, o.live_member_id IS NOT NULL AS has_order, o.status IN")
        .push_list(OrderStatus::UNPAID.map(|status| status as i64))
        .push(" AS unpaid_orders FROM sales_order AS o WHERE o.member_id IN")
        .push_ids(members)
        .push(" AND (SELECT s.ends_at FROM sales_sale AS s WHERE s.id = o.sale_id) > ?")
        .bind(now)
}

pub(super) fn select_carried(members: &[MemberId]) -> Sql {
    Sql::new(
        "SELECT member_id, sale_id, has_order, unpaid_orders FROM sales_carried_usage WHERE member_id IN",
    )
    .push_ids(members)
}

pub(super) fn select_former_buyers(handle_hashes: impl Iterator<Item = i64>) -> Sql {
    Sql::new(
        "SELECT handle_hash, sale_id, member_id, has_order, unpaid_orders FROM sales_former_buyer WHERE handle_hash IN",
    )
    .push_list(handle_hashes)
}

pub(super) async fn save_former_buyers(
    transaction: &mut Transaction,
    buyers: impl Iterator<Item = FormerBuyer>,
    now: Timestamp,
) -> Result<()> {
    let target = "sales_former_buyer (handle_hash, sale_id, member_id, has_order, unpaid_orders, created_at, updated_at)";
    let row = |buyer: FormerBuyer| {
        [
            buyer.handle_hash.into(),
            buyer.sale_id.get().into(),
            buyer.member_id.map(Id::get).into(),
            buyer.usage.has_order.into(),
            buyer.usage.unpaid_orders.into(),
            now.into(),
            now.into(),
        ]
    };
    transaction.replace(target, buyers.map(row).collect()).await
}

pub(super) async fn save_carried(
    transaction: &mut Transaction,
    rows: impl Iterator<Item = UsageRow>,
    now: Timestamp,
) -> Result<()> {
    let target = "sales_carried_usage (member_id, sale_id, has_order, unpaid_orders, created_at, updated_at)";
    let values = |row: UsageRow| {
        [
            row.member_id.get().into(),
            row.sale_id.get().into(),
            row.usage.has_order.into(),
            row.usage.unpaid_orders.into(),
            now.into(),
            now.into(),
        ]
    };
    transaction.replace(target, rows.map(values).collect()).await
}

/// The sales that have rows in `table`, and had ended by `time`.
pub(super) fn select_ended(table: &'static str, time: Timestamp) -> Sql {
    Sql::new("SELECT DISTINCT t.sale_id FROM ")
        .push(table)
        .push(" AS t WHERE t.sale_id > 0 AND (SELECT s.ends_at FROM sales_sale AS s WHERE s.id = t.sale_id) <= ?")
        .bind(time)
}
