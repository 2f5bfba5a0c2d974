//! A statement as rows for a spreadsheet: in yuan, and in the site's time zone.

use std::sync::Arc;

use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{Caller, Result, ShopId, boxed};
use serde_json::{Value, json};

use super::period::{Period, StatementQuery};
use super::read::StatementLine;
use crate::Sales;

/// The lines of a statement that its caller may read.
#[derive(Clone)]
pub struct StatementExport {
    sales: Arc<Sales>,
    shop_id: ShopId,
    period: Period,
}

#[boxed]
impl Sales {
    pub async fn export_statement(
        self: &Arc<Self>,
        caller: &Caller,
        shop_id: ShopId,
        query: StatementQuery,
    ) -> Result<StatementExport> {
        let (_, period) = self.check_statement(caller, shop_id, query).await?;
        Ok(StatementExport { sales: self.clone(), shop_id, period })
    }
}

#[boxed]
impl StatementExport {
    /// Add only at the end: programs may read them by position.
    pub const COLUMNS: [&str; 10] = [
        "local_time",
        "kind",
        "order_id",
        "sale_id",
        "title",
        "amount_yuan",
        "points",
        "face_value_yuan",
        "payment_reference",
        "staff",
    ];

    pub fn file_name(&self) -> String {
        format!("statement-{}-{}-{}.csv", self.shop_id, self.period.first_day, self.period.last_day)
    }

    /// Returns the oldest first, as objects with the [`Self::COLUMNS`] as their keys.
    pub async fn rows(self, page: PageRequest) -> Result<Page<Value>> {
        let Page { items, next_cursor } =
            self.sales.page_of_lines(self.shop_id, self.period, None, &page).await?;
        Ok(Page { items: items.into_iter().map(|line| self.row(line)).collect(), next_cursor })
    }

    fn row(&self, line: StatementLine) -> Value {
        json!({
            "local_time": self.sales.time_zone.to_datetime(line.at.into()).strftime("%F %T").to_string(),
            "kind": line.kind,
            "order_id": line.order_id,
            "sale_id": line.sale_id,
            "title": line.title,
            "amount_yuan": line.amount_cents.in_yuan(),
            "points": line.points,
            "face_value_yuan": line.face_value_cents.in_yuan(),
            "payment_reference": line.payment_reference,
            "staff": line.staff.map(|staff| staff.username.unwrap_or(staff.actor)),
        })
    }
}
