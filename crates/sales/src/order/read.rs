//! Reading and listing orders.

use std::time::{Duration, Instant};

use jishi_events::OrderStatus;
use jishi_kernel::input::{Field, Problems, Request};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Error, Id, MemberId, OrderId, Permission, Result, SaleId};
use jishi_platform::db::Sql;

use super::model::Order;
use super::store;
use crate::{Sales, errors};

/// How long a change to a queued order waits for the order to be stored.
const QUEUED_ORDER_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, Request)]
#[request(query)]
pub struct OrderQuery {
    /// Only these. By default, a member's list has all, and a sale's all but `rejected`
    status: Field<OrderStatus>,
    #[request(flatten)]
    page: PageQuery,
}

impl OrderQuery {
    fn check(self, max_limit: i64) -> Result<(Option<OrderStatus>, PageRequest)> {
        let mut problems = Problems::default();
        let status = problems.optional("status", self.status);
        let page = self.page.collect(max_limit, &mut problems);
        problems.finish().map(|()| (status, page))
    }
}

impl Sales {
    pub async fn read_order(&self, caller: &Caller, id: OrderId) -> Result<Order> {
        if caller.member().is_err() {
            caller.require_in_shop(Permission::ReadOrders)?;
        }
        let mut order = self.find_stored_order(id).await?;
        if let (None, Caller::Member(member_id), Some(_)) = (&order, caller, self.platform.redis.servers()) {
            order = match self.gate.find_queued(*member_id, id).await? {
                // It may have been stored between the two reads.
                None => self.find_stored_order(id).await?,
                queued => queued,
            };
        }
        let is_visible = |order: &Order| match caller.shop() {
            Some(shop_id) => order.shop_id == shop_id,
            None => caller.is(order.member_id) || caller.may(Permission::ReadOrders),
        };
        Ok(order.filter(is_visible).ok_or_else(errors::no_order)?.shown_to(caller))
    }

    async fn find_stored_order(&self, id: OrderId) -> Result<Option<Order>> {
        self.platform.db.one(store::select(&[id])).await
    }

    /// Reads an order that is to be changed. If it may still be queued, this waits until it is stored.
    pub(crate) async fn await_stored_order(&self, id: OrderId) -> Result<Order> {
        let started = Instant::now();
        while started.elapsed() < QUEUED_ORDER_TIMEOUT {
            if let Some(order) = self.find_stored_order(id).await? {
                return Ok(order);
            }
            if !self.gate.may_be_queued(id).await? {
                return self.find_stored_order(id).await?.ok_or_else(errors::no_order);
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Err(Error::Unavailable("the order may still be queued".into()))
    }

    /// Lists a member's stored orders, newest first.
    pub async fn list_orders_of(
        &self,
        caller: &Caller,
        member_id: MemberId,
        query: OrderQuery,
    ) -> Result<Page<Order>> {
        caller.require_for(member_id, Permission::ReadOrders)?;
        let (status, page) = query.check(MAX_LIMIT)?;
        self.page_of_orders(caller, store::select_of_member(member_id, status, &page), &page).await
    }

    /// For the member's download of their data.
    pub async fn orders_of(&self, member_id: MemberId, page: PageRequest) -> Result<Page<Order>> {
        let sql = store::select_of_member(member_id, None, &page);
        self.page_of_orders(&Caller::Member(member_id), sql, &page).await
    }

    pub async fn list_orders(
        &self,
        caller: &Caller,
        sale_id: SaleId,
        query: OrderQuery,
    ) -> Result<Page<Order>> {
        self.require_reader_of_orders(caller, sale_id).await?;
        let (status, page) = query.check(STAFF_MAX_LIMIT)?;
        self.page_of_orders(caller, store::select_oldest_first(Some(sale_id), status, &page), &page).await
    }

    /// Lists the orders of one sale or of all sales, newest first.
    pub async fn list_latest_orders(
        &self,
        caller: &Caller,
        sale_id: Option<SaleId>,
        query: OrderQuery,
    ) -> Result<Page<Order>> {
        match sale_id {
            Some(id) => self.require_reader_of_orders(caller, id).await?,
            None => caller.require(Permission::ReadOrders)?,
        }
        let (status, page) = query.check(STAFF_MAX_LIMIT)?;
        self.page_of_orders(caller, store::select_newest_first(sale_id, status, &page), &page).await
    }

    async fn page_of_orders(&self, caller: &Caller, sql: Sql, page: &PageRequest) -> Result<Page<Order>> {
        let orders: Vec<Order> = self.platform.db.all(sql).await?;
        let shown = orders.into_iter().map(|order| order.shown_to(caller)).collect();
        Ok(page.page(shown, |order| order.id.get()))
    }
}
