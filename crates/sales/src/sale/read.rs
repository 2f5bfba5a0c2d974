//! Reading and listing sales.

use std::sync::Arc;

use jishi_kernel::input::{Field, Problems, Request};
use jishi_kernel::page::{Cursor, MAX_LIMIT, Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Error, Id, Permission, Result, SaleId, ShopId, Timestamp};
use jishi_platform::cache::Cached;
use jishi_platform::db::Sql;

use super::model::{Sale, SaleRow, SaleStatus, SaleView};
use super::sell_through::SellThroughCurve;
use super::store::{self, SortTime};
use crate::{Sales, errors};

#[derive(Debug, Request)]
#[request(query)]
pub struct SaleQuery {
    /// Only these. `/v1/sales` takes `running`, which is its default, or `upcoming`. `/v1/admin/sales` lists all by default
    status: Field<SaleStatus>,
    /// Only this shop's
    shop_id: Field<ShopId>,
    #[request(flatten)]
    page: PageQuery,
}

impl SaleQuery {
    fn check(self, max_limit: i64) -> Result<(Option<SaleStatus>, Option<ShopId>, PageRequest)> {
        let mut problems = Problems::default();
        let status = problems.optional("status", self.status);
        let shop_id = problems.optional("shop_id", self.shop_id);
        let page = self.page.collect(max_limit, &mut problems);
        problems.finish().map(|()| (status, shop_id, page))
    }
}

impl Sales {
    pub(crate) async fn cached_sale(&self, id: SaleId) -> Result<Arc<Cached<Sale>>> {
        self.sales.get(id).await?.ok_or_else(errors::no_sale)
    }

    pub async fn read_sale(&self, id: SaleId) -> Result<SaleView> {
        let sale = self.cached_sale(id).await?;
        let stock = self.stocks.get(id).await?.ok_or_else(errors::no_sale)?;
        Ok(SaleView::new(Sale::clone(&sale), stock.remaining, self.platform.clock.now()))
    }

    /// Reads from the database, so that `remaining` is exact.
    pub async fn read_sale_exactly(&self, caller: &Caller, id: SaleId) -> Result<SaleView> {
        self.require_reader_of_orders(caller, id).await?;
        let row: SaleRow = self.platform.db.one(store::select(&[id])).await?.ok_or_else(errors::no_sale)?;
        Ok(row.into_view(self.platform.clock.now()))
    }

    /// Lists upcoming sales by their start, or running ones by their end.
    pub async fn list_sales(&self, query: SaleQuery) -> Result<Page<SaleView>> {
        let (status, shop_id, page) = query.check(MAX_LIMIT)?;
        let status = status.unwrap_or(SaleStatus::Running);
        let sort_time = match status {
            SaleStatus::Upcoming => SortTime::Start,
            SaleStatus::Running => SortTime::End,
            _ => return Err(Error::invalid("status", errors::not_upcoming_or_running())),
        };
        let now = self.platform.clock.now();
        let sql = store::soonest_first(store::select_filtered(Some(status), shop_id, now), sort_time, &page)?;
        let cursor =
            |sale: &SaleView| Cursor::from((sort_time.of(&sale.terms).as_millis(), sale.terms.id.get()));
        Ok(page.page(self.sale_views(sql, now).await?, cursor))
    }

    /// Lists the newest first. The staff of a shop get only its sales.
    pub async fn list_all_sales(&self, caller: &Caller, query: SaleQuery) -> Result<Page<SaleView>> {
        let own_shop = caller.require_in_shop(Permission::ReadOrders)?;
        let (status, shop_id, page) = query.check(STAFF_MAX_LIMIT)?;
        if own_shop.zip(shop_id).is_some_and(|(own, asked)| own != asked) {
            return Err(errors::no_shop());
        }
        let now = self.platform.clock.now();
        let sql = store::newest_first(store::select_filtered(status, shop_id.or(own_shop), now), &page);
        Ok(page.page(self.sale_views(sql, now).await?, |sale| sale.terms.id.get()))
    }

    async fn sale_views(&self, sql: Sql, now: Timestamp) -> Result<Vec<SaleView>> {
        let rows: Vec<SaleRow> = self.platform.db.all(sql).await?;
        Ok(rows.into_iter().map(|row| row.into_view(now)).collect())
    }

    /// Counts how many of the live orders had been placed by each of about sixty moments.
    pub async fn sell_through(&self, caller: &Caller, id: SaleId) -> Result<Vec<(Timestamp, i64)>> {
        self.require_reader_of_orders(caller, id).await?;
        let curve = self.curves.get(id.get(), || SellThroughCurve::load(&self.platform.db, id)).await?;
        Ok(curve.points.clone())
    }

    /// The staff of a shop get "not found" for another shop's sale.
    pub async fn require_reader_of_orders(&self, caller: &Caller, id: SaleId) -> Result<()> {
        let own_shop = caller.require_in_shop(Permission::ReadOrders)?;
        let shop_id = self.cached_sale(id).await?.shop_id;
        if own_shop.is_none_or(|own| own == shop_id) { Ok(()) } else { Err(errors::no_sale()) }
    }
}
