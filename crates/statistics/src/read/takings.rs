//! What each shop took and refunded.

use jiff::civil::Date;
use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{Caller, Id, Result, ShopId, boxed};
use jishi_platform::db::{Columns, Sql};
use serde::Serialize;
use utoipa::ToSchema;

use super::names::ShopNames;
use super::query::{Selection, ShopPageQuery};
use super::sums::push_sums;
use crate::Statistics;
use crate::counts::OrderCounts;
use crate::day_number::{day_number, day_of};

/// What happened to a shop's orders on one day. It agrees with that day's statement.
#[derive(Serialize, ToSchema)]
pub struct ShopDayTakings {
    #[schema(value_type = String, format = Date)]
    pub day: Date,
    pub shop_id: ShopId,
    pub shop_name: String,
    #[serde(flatten)]
    #[schema(inline)]
    pub orders: OrderCounts,
}

/// What happened to a shop's orders in a period. It agrees with that period's statement.
#[derive(Serialize, ToSchema, Columns)]
pub struct ShopTakings {
    pub shop_id: ShopId,
    #[column(skip)]
    pub shop_name: String,
    #[serde(flatten)]
    #[schema(inline)]
    #[column(flatten)]
    pub orders: OrderCounts,
}

#[derive(Columns)]
struct ShopDayRow {
    day_number: i64,
    shop_id: ShopId,
    #[column(flatten)]
    orders: OrderCounts,
}

fn within(sql: Sql, selection: Selection) -> Sql {
    selection.and_days(sql, "day_number").and_eq_if_some(ShopDayRow::SHOP_ID, selection.shop_id)
}

#[boxed]
impl Statistics {
    /// By day, and then by shop. A day on which nothing happened to a shop's orders has no item.
    pub async fn list_takings(&self, caller: &Caller, query: ShopPageQuery) -> Result<Page<ShopDayTakings>> {
        let (selection, page) = query.check(caller, self.today())?;
        self.takings(selection, &page).await
    }

    pub(super) async fn takings(
        &self,
        selection: Selection,
        page: &PageRequest,
    ) -> Result<Page<ShopDayTakings>> {
        let db = &self.platform.db;
        let (after_day, after_shop) = page.last_ranked()?.unwrap_or_default();
        let select = ShopDayRow::select_from("statistics_shop_day")
            .and("day_number BETWEEN ? AND ? AND (day_number > ? OR shop_id > ?)")
            .bind(day_number(selection.first_day).max(after_day))
            .bind(day_number(selection.last_day))
            .bind(after_day)
            .bind(after_shop)
            .and_eq_if_some(ShopDayRow::SHOP_ID, selection.shop_id)
            .push(" ORDER BY day_number, shop_id LIMIT ?")
            .bind(page.rows_to_fetch());
        let Page { items: rows, next_cursor } =
            page.page(db.all(select).await?, |row: &ShopDayRow| (row.day_number, row.shop_id.get()));
        let names = ShopNames::load(db, rows.iter().map(|row| row.shop_id).collect()).await?;
        let mut items = Vec::new();
        for ShopDayRow { day_number, shop_id, orders } in rows {
            items.push(ShopDayTakings {
                day: day_of(day_number)?,
                shop_id,
                shop_name: names.of(shop_id),
                orders,
            });
        }
        Ok(Page { items, next_cursor })
    }

    /// The shop that took the most comes first.
    pub async fn list_shops(&self, caller: &Caller, query: ShopPageQuery) -> Result<Page<ShopTakings>> {
        let db = &self.platform.db;
        let (selection, page) = query.check(caller, self.today())?;
        let totals =
            within(push_sums(Sql::new("SELECT shop_id")).push(" FROM statistics_shop_day"), selection);
        let mut select = ShopTakings::select_from("(").append(totals).push(" GROUP BY shop_id) AS totals");
        if let Some((cents, shop_id)) = page.last_ranked()? {
            select = select
                .push(" WHERE paid_cents < ? OR paid_cents = ? AND shop_id > ?")
                .bind(cents)
                .bind(cents)
                .bind(shop_id);
        }
        let select = select.push(" ORDER BY paid_cents DESC, shop_id LIMIT ?").bind(page.rows_to_fetch());
        let mut found = page
            .page(db.all(select).await?, |shop: &ShopTakings| (shop.orders.paid_cents, shop.shop_id.get()));
        let names = ShopNames::load(db, found.items.iter().map(|shop| shop.shop_id).collect()).await?;
        for shop in &mut found.items {
            shop.shop_name = names.of(shop.shop_id);
        }
        Ok(found)
    }
}
