//! Each sale's funnel, from order to payment to redemption.

use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{Caller, Id, Result, SaleId, ShopId, boxed};
use jishi_platform::db::{Columns, Sql};
use serde::Serialize;
use utoipa::ToSchema;

use super::names::ShopNames;
use super::query::{FunnelQuery, Selection};
use super::sums::push_sums;
use crate::Statistics;
use crate::counts::OrderCounts;

/// The orders that a sale took in a period, and what has become of them until now.
#[derive(Serialize, ToSchema)]
pub struct SaleFunnel {
    pub sale_id: SaleId,
    pub title: String,
    pub shop_id: ShopId,
    pub shop_name: String,
    #[serde(flatten)]
    #[schema(inline)]
    pub orders: OrderCounts,
}

#[derive(Columns)]
struct FunnelRow {
    sale_id: SaleId,
    #[column(flatten)]
    orders: OrderCounts,
}

#[boxed]
impl Statistics {
    /// The newest sale comes first. One without an order in the period has no item.
    pub async fn list_funnels(&self, caller: &Caller, query: FunnelQuery) -> Result<Page<SaleFunnel>> {
        let (selection, page) = query.check(caller, self.today())?;
        self.funnels(selection, &page).await
    }

    pub(super) async fn funnels(&self, selection: Selection, page: &PageRequest) -> Result<Page<SaleFunnel>> {
        let db = &self.platform.db;
        let select = push_sums(Sql::new("SELECT sale_id")).push(" FROM statistics_sale_day");
        let mut select = selection
            .and_days(select, "ordered_day_number")
            .and_eq_if_some(FunnelRow::SALE_ID, selection.sale_id)
            .and_compare_if_some(FunnelRow::SALE_ID, "<", page.last.map(SaleId::new));
        if let Some(shop_id) = selection.shop_id {
            select = select.and("sale_id IN (SELECT id FROM sales_sale WHERE shop_id = ?)").bind(shop_id);
        }
        let select =
            select.push(" GROUP BY sale_id ORDER BY sale_id DESC LIMIT ?").bind(page.rows_to_fetch());
        let Page { items: rows, next_cursor } =
            page.page(db.all(select).await?, |row: &FunnelRow| row.sale_id.get());
        if rows.is_empty() {
            return Ok(Page { items: Vec::new(), next_cursor });
        }

        let sale_ids = Vec::from_iter(rows.iter().map(|row| row.sale_id));
        let sales = Sql::new("SELECT id, shop_id, title FROM sales_sale WHERE id IN").push_list(sale_ids);
        let sales: Vec<(SaleId, ShopId, String)> = db.all(sales).await?;
        let names = ShopNames::load(db, sales.iter().map(|(_, shop_id, _)| *shop_id).collect()).await?;
        let funnel = |FunnelRow { sale_id, orders }| {
            let (_, shop_id, title) = sales.iter().find(|(id, ..)| *id == sale_id)?.clone();
            Some(SaleFunnel { sale_id, title, shop_id, shop_name: names.of(shop_id), orders })
        };
        Ok(Page { items: rows.into_iter().filter_map(funnel).collect(), next_cursor })
    }
}
