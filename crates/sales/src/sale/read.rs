use std::sync::Arc;

use jishi_kernel::input::{Field, FromJson, Invalid, Problems, choice};
use jishi_kernel::page::{Cursor, MAX_LIMIT, Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Error, Id, Permission, Result, SaleId, ShopId, Timestamp};
use jishi_platform::cache::Cached;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Sale, Stocked, store};
use crate::Sales;

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Sale)]
pub struct SaleView {
    #[serde(flatten)]
    #[schema(inline)]
    pub terms: Sale,
    /// Exact for an operator; on the public routes it may lag five seconds.
    pub remaining: i64,
    pub status: SaleStatus,
    /// Count down from this, not from the device's clock.
    pub server_time: Timestamp,
}

impl SaleView {
    pub(super) fn new(remaining: i64, terms: Sale, now: Timestamp) -> Self {
        let status = match terms.paused {
            _ if now >= terms.ends_at => SaleStatus::Ended,
            true => SaleStatus::Paused,
            false if now < terms.starts_at => SaleStatus::Upcoming,
            false => SaleStatus::Running,
        };
        Self { terms, remaining, status, server_time: now }
    }

    pub(super) fn of(sale: Stocked, now: Timestamp) -> Self {
        Self::new(sale.stock.remaining, sale.terms, now)
    }
}

/// A sale that is sold out is still `running`: units may come back.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SaleStatus {
    Upcoming,
    Running,
    Paused,
    Ended,
}

impl FromJson for SaleStatus {
    fn from_json(value: serde_json::Value) -> Result<Self, Invalid> {
        choice(value, "upcoming, running, paused or ended")
    }
}

#[derive(Debug, Deserialize)]
pub struct SaleQuery {
    #[serde(default)]
    status: Field<SaleStatus>,
    #[serde(default)]
    shop_id: Field<ShopId>,
    #[serde(flatten)]
    page: PageQuery,
}

impl SaleQuery {
    fn check(self, max_limit: i64) -> Result<(Option<SaleStatus>, Option<ShopId>, PageRequest)> {
        let mut problems = Problems::default();
        let status = problems.optional_with("status", self.status, Ok);
        let shop_id = problems.optional_with("shop_id", self.shop_id, Ok);
        let page = self.page.collect(max_limit, &mut problems);
        problems.finish().map(|()| (status, shop_id, page))
    }
}

impl Sales {
    pub(crate) async fn sale(&self, id: SaleId) -> Result<Arc<Cached<Sale>>> {
        self.sales.get(id).await?.ok_or(Error::NotFound("no such sale".into()))
    }

    pub async fn read_sale(&self, id: SaleId) -> Result<SaleView> {
        let sale = self.sale(id).await?;
        let stock = self.stocks.get(id).await?.ok_or(Error::NotFound("no such sale".into()))?;
        Ok(SaleView::new(stock.remaining, Sale::clone(&sale), self.platform.clock.now()))
    }

    pub async fn read_sale_exactly(&self, caller: &Caller, id: SaleId) -> Result<SaleView> {
        self.require_reader_of_orders(caller, id).await?;
        let sale = self
            .platform
            .db
            .one(store::select(&[id]))
            .await?
            .ok_or(Error::NotFound("no such sale".into()))?;
        Ok(SaleView::of(sale, self.platform.clock.now()))
    }

    /// Upcoming sales by their start, or running ones by their end.
    pub async fn list_sales(&self, query: SaleQuery) -> Result<Page<SaleView>> {
        let (status, shop_id, page) = query.check(MAX_LIMIT)?;
        let (status, now) = (status.unwrap_or(SaleStatus::Running), self.platform.clock.now());
        let (column, time): (_, fn(&Sale) -> Timestamp) = match status {
            SaleStatus::Upcoming => ("starts_at", |sale| sale.starts_at),
            SaleStatus::Running => ("ends_at", |sale| sale.ends_at),
            _ => Err(Error::invalid("status", Invalid::new("not_a_choice", "must be upcoming or running")))?,
        };
        let sql = store::soonest_first(store::select_fitting(Some(status), shop_id, now), column, &page)?;
        let sales = self.platform.db.all(sql).await?.into_iter().map(|sale| SaleView::of(sale, now));
        Ok(page
            .page(sales.collect(), |sale| Cursor::from((time(&sale.terms).as_millis(), sale.terms.id.get()))))
    }

    /// Newest first. The staff of a shop get only its sales.
    pub async fn list_all_sales(&self, caller: &Caller, query: SaleQuery) -> Result<Page<SaleView>> {
        let confined_to = caller.require_in_shop(Permission::ReadOrders)?;
        let (status, shop_id, page) = query.check(STAFF_MAX_LIMIT)?;
        if confined_to.zip(shop_id).is_some_and(|(own, asked)| own != asked) {
            return Err(Error::NotFound("no such shop".into()));
        }
        let now = self.platform.clock.now();
        let sql = store::newest_first(store::select_fitting(status, shop_id.or(confined_to), now), &page);
        let sales = self.platform.db.all(sql).await?.into_iter().map(|sale| SaleView::of(sale, now));
        Ok(page.page(sales.collect(), |sale| sale.terms.id.get()))
    }

    /// To the staff of a shop, another shop's sale is not found.
    pub async fn require_reader_of_orders(&self, caller: &Caller, id: SaleId) -> Result<()> {
        let confined_to = caller.require_in_shop(Permission::ReadOrders)?;
        let shop_id = self.sale(id).await?.shop_id;
        confined_to
            .is_none_or(|own| own == shop_id)
            .then_some(())
            .ok_or(Error::NotFound("no such sale".into()))
    }
}
