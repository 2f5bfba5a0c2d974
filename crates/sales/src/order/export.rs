//! Orders as rows for the accounts department. A row never holds a voucher's code.

use jishi_events::OrderStatus;
use jishi_kernel::input::{Field, Problems, Request, Unknown};
use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{Id, Result, SaleId, boxed};
use jishi_platform::db::Database;
use serde_json::{Value, json};

use super::model::Order;
use super::store;
use crate::sale::model::Sale;
use crate::{errors, payment, sale};

/// Add only at the end: programs may read them by position.
pub const COLUMNS: [&str; 15] = [
    "id",
    "sale_id",
    "shop_id",
    "title",
    "member_id",
    "status",
    "price_cents",
    "payment_reference",
    "created_at",
    "paid_at",
    "valid_until",
    "updated_at",
    "price_points",
    "face_value_cents",
    "refund_cause",
];

/// Which orders of a sale to export.
#[derive(Debug, Request)]
#[request(query)]
pub struct Query {
    /// Only these. By default, all but `rejected`
    status: Field<OrderStatus>,
    unknown: Unknown,
}

impl Query {
    pub fn check(self) -> Result<Option<OrderStatus>> {
        let mut problems = Problems::new(&self.unknown);
        let status = problems.optional("status", self.status);
        problems.finish().map(|()| status)
    }
}

/// Refuses an unknown id, which would otherwise look like a sale without orders.
#[boxed]
pub async fn require_sale(db: &Database, id: SaleId) -> Result<()> {
    db.one::<Sale>(sale::store::select(&[id])).await?.map(drop).ok_or_else(errors::no_sale)
}

/// Returns the oldest first, as objects that have the [`COLUMNS`] among their keys. Without a `status`, the rejected
/// orders are left out.
#[boxed]
pub async fn rows(
    db: &Database,
    sale_id: Option<SaleId>,
    status: Option<OrderStatus>,
    page: PageRequest,
) -> Result<Page<Value>> {
    let orders = db.all(store::select_oldest_first(sale_id, status, &page)).await?;
    let Page { items: orders, next_cursor } = page.page(orders, |order: &Order| order.id.get());
    let references = payment::store::applied_references(db, &orders).await?;
    let row = |order: &Order| {
        let mut row = json!(order);
        row["payment_reference"] = json!(references.get(&order.id));
        row
    };
    Ok(Page { items: orders.iter().map(row).collect(), next_cursor })
}
