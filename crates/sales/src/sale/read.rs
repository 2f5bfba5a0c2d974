//! Reading and listing sales.

use std::sync::Arc;

use jishi_events::OrderStatus;
use jishi_kernel::input::{Field, Flag, Problems, Request, Text};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Id, MemberId, Permission, Result, SaleId, ShopId, Timestamp, boxed};
use jishi_platform::cache::Cached;
use jishi_platform::db::{Reader, Sql};

use super::model::{MyOrder, Sale, SaleRow, SaleShop, SaleStatus, SaleView};
use super::offer::Offer;
use super::open_lists::{Period, SaleIdPage};
use super::sell_through::{SellThroughCurve, SoldCount};
use super::store::{self, PricedIn, SaleFilter};
use crate::shop::model::Shop;
use crate::{Sales, errors, order};

#[derive(Debug, Request)]
#[request(query)]
pub struct SaleQuery {
    /// Only these. `/v1/sales` takes `running`, which is its default, or `upcoming`. `/v1/admin/sales` lists all by default
    status: Field<SaleStatus>,
    /// Adds the upcoming sales to the running ones
    include_upcoming: Field<Flag>,
    /// Only this shop's
    shop_id: Field<ShopId>,
    /// `points` for the points mall: sales that cost points, alone or with money. `money` for the others
    priced_in: Field<PricedIn>,
    #[request(flatten)]
    page: PageQuery,
}

/// What staff can ask for.
#[derive(Debug, Request)]
#[request(query)]
pub struct StaffSaleQuery {
    /// Words that are all in the title. Only the newest 5,000 sales that fit the other filters are searched
    q: Field<Text<128>>,
    #[request(flatten)]
    others: SaleQuery,
}

impl SaleQuery {
    fn check(self, max_limit: i64) -> Result<(SaleFilter, PageRequest)> {
        let mut problems = Problems::default();
        let filter = SaleFilter {
            status: problems.optional("status", self.status),
            include_upcoming: problems.optional("include_upcoming", self.include_upcoming).unwrap_or(false),
            shop_id: problems.optional("shop_id", self.shop_id),
            priced_in: problems.optional("priced_in", self.priced_in),
        };
        let page = self.page.collect(max_limit, &mut problems);
        problems.finish().map(|()| (filter, page))
    }
}

impl SaleShop {
    pub(crate) fn of(shop: &Shop) -> Self {
        Self { id: shop.id, name: shop.details.name.clone() }
    }
}

// Not boxed, so that a refusal from memory allocates nothing here.
impl Sales {
    pub(crate) async fn cached_sale(&self, id: SaleId) -> Result<Arc<Cached<Offer>>> {
        self.sales.get(id).await?.ok_or_else(errors::no_sale)
    }
}

#[boxed]
impl Sales {
    /// A sale's page. Only a `member`'s own orders are read from the database.
    pub async fn read_sale(&self, id: SaleId, member: Option<MemberId>) -> Result<SaleView> {
        let offer = self.cached_sale(id).await?;
        let stock = self.stocks.get(id).await?.ok_or_else(errors::no_sale)?;
        let shop = self.shops.get(offer.terms.shop_id).await?;
        let mut view = self.view(Offer::clone(&offer), shop.as_ref().map(|shop| &***shop), stock.remaining);
        if let Some(member_id) = member {
            let held = match self.orders_held_by(member_id, &offer.terms).await {
                // The page must outlast the database. A member who then orders again is told of their order.
                Err(error) if error.is_transient() => Vec::new(),
                held => held?,
            };
            let urgency = |order: &&MyOrder| (order.status == OrderStatus::PendingPayment, order.id);
            view.my_order = held.iter().max_by_key(urgency).copied();
            view.my_order_count = view.my_order.map(|_| held.len() as i64);
        }
        Ok(view)
    }

    async fn orders_held_by(&self, member_id: MemberId, sale: &Sale) -> Result<Vec<MyOrder>> {
        // The crowds before the start and after the last unit are answered from memory.
        if self.platform.clock.now() < sale.starts_at {
            return Ok(Vec::new());
        }
        if self.sold_out.buyers(sale).await?.is_some_and(|buyers| buyers.orders_of(member_id).is_empty()) {
            return Ok(Vec::new());
        }
        // The gate comes first, so that an order which is stored meanwhile is not missed.
        let reserved = self.gate.order_reserved_by(member_id, sale).await;
        let db = &self.platform.db;
        let held: Vec<MyOrder> = db.all(order::store::select_held(sale.id, member_id)).await?;
        let Some(id) = reserved.filter(|_| held.is_empty()) else { return Ok(held) };
        let status = self.find_stored_order(id).await?.map_or(OrderStatus::Queued, |order| order.status);
        let is_held = status == OrderStatus::Queued || status.is_live();
        Ok(Vec::from_iter(is_held.then_some(MyOrder { id, status })))
    }

    pub(super) fn view(&self, offer: Offer, shop: Option<&Shop>, remaining: i64) -> SaleView {
        SaleView::new(
            offer.terms,
            offer.content,
            shop.map(SaleShop::of),
            remaining,
            self.platform.clock.now(),
        )
    }

    /// Reads from the database, so that `remaining` is exact.
    pub async fn read_sale_exactly(&self, caller: &Caller, id: SaleId) -> Result<SaleView> {
        self.require_reader_of_orders(caller, id).await?;
        self.sale_views(store::select(&[id])).await?.pop().ok_or_else(errors::no_sale)
    }

    /// Lists upcoming sales by their start, or running ones by their end.
    pub async fn list_sales(&self, query: SaleQuery) -> Result<Page<SaleView>> {
        let (filter, page) = query.check(MAX_LIMIT)?;
        self.list_open_sales(&*self.open_lists.current_period().await?, filter, &page).await
    }

    pub(crate) async fn list_open_sales(
        &self,
        period: &Period,
        filter: SaleFilter,
        page: &PageRequest,
    ) -> Result<Page<SaleView>> {
        let SaleIdPage(Page { items: ids, next_cursor }) =
            &*self.open_lists.read(period, filter, page).await?;
        let offers = self.sales.get_many(ids).await?;
        let stocks = self.stocks.get_many(ids).await?;
        let found = offers
            .iter()
            .zip(&stocks)
            .filter_map(|(offer, stock)| Some((Offer::clone(offer.as_ref()?), stock.as_ref()?.remaining)));
        Ok(Page { items: self.views(found.collect()).await?, next_cursor: next_cursor.clone() })
    }

    /// Lists the newest first. The staff of a shop get only its sales.
    pub async fn list_all_sales(&self, caller: &Caller, query: StaffSaleQuery) -> Result<Page<SaleView>> {
        let own_shop = caller.require_in_shop(Permission::ReadOrders)?;
        let (filter, page) = query.others.check(STAFF_MAX_LIMIT)?;
        let mut problems = Problems::default();
        let words = problems.optional("q", query.q);
        problems.finish()?;
        if own_shop.zip(filter.shop_id).is_some_and(|(own, asked)| own != asked) {
            return Err(errors::no_shop());
        }
        let filter = SaleFilter { shop_id: filter.shop_id.or(own_shop), ..filter };
        let sql = match words {
            Some(words) => self.select_by_title(filter, &words, &page).await?,
            None => store::newest_first(store::select_filtered(filter, self.platform.clock.now()), &page),
        };
        Ok(page.page(self.sale_views(sql).await?, |sale| sale.terms.id.get()))
    }

    pub(super) async fn sale_views(&self, sql: Sql) -> Result<Vec<SaleView>> {
        let db = &self.platform.db;
        let rows: Vec<SaleRow> = db.all(sql).await?;
        let (sales, remaining): (Vec<_>, Vec<_>) =
            rows.into_iter().map(|row| (row.terms, row.remaining)).unzip();
        let offers = Offer::complete(&mut Reader::Peeking(Some(db)), sales).await?;
        self.views(offers.into_iter().zip(remaining).collect()).await
    }

    /// For offers with their remaining units.
    async fn views(&self, sales: Vec<(Offer, i64)>) -> Result<Vec<SaleView>> {
        let shop_ids = Vec::from_iter(sales.iter().map(|(offer, _)| offer.terms.shop_id));
        let shops = self.shops.get_many(&shop_ids).await?;
        let mut views = Vec::with_capacity(sales.len());
        for ((offer, remaining), shop) in sales.into_iter().zip(shops) {
            views.push(self.view(offer, shop.as_ref().map(|shop| &***shop), remaining));
        }
        Ok(views)
    }

    /// Counts its orders that are paid or redeemed. The rest of the stock that is taken awaits payment.
    pub async fn count_sold(&self, sale: &SaleView) -> Result<i64> {
        let taken = sale.terms.stock - sale.remaining;
        if taken == 0 {
            return Ok(0);
        }
        let id = sale.terms.id;
        let sold = self.sold_counts.get(id.get(), || SoldCount::load(&self.platform.db, id)).await?;
        // The count was made at another moment than the view.
        Ok(sold.count.min(taken))
    }

    /// Counts how many of the paid and redeemed orders had been placed by each of about sixty moments.
    pub async fn sell_through(&self, caller: &Caller, id: SaleId) -> Result<Vec<(Timestamp, i64)>> {
        self.require_reader_of_orders(caller, id).await?;
        let curve = self.curves.get(id.get(), || SellThroughCurve::load(&self.platform.db, id)).await?;
        Ok(curve.points.clone())
    }

    /// The staff of a shop get "not found" for another shop's sale.
    pub async fn require_reader_of_orders(&self, caller: &Caller, id: SaleId) -> Result<()> {
        let own_shop = caller.require_in_shop(Permission::ReadOrders)?;
        let shop_id = self.cached_sale(id).await?.terms.shop_id;
        if own_shop.is_none_or(|own| own == shop_id) { Ok(()) } else { Err(errors::no_sale()) }
    }
}
