use std::time::{Duration, Instant};

use jishi_kernel::input::{Field, Problems};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Error, Id, MemberId, OrderId, Permission, Result, SaleId};
use jishi_platform::db::Sql;
use serde::Deserialize;

use super::{Order, OrderStatus, store};
use crate::Sales;

const WAIT_FOR_SETTLEMENT: Duration = Duration::from_secs(2);

#[derive(Debug, Deserialize)]
pub struct OrderQuery {
    #[serde(default)]
    status: Field<OrderStatus>,
    #[serde(flatten)]
    page: PageQuery,
}

impl OrderQuery {
    fn check(self, max_limit: i64) -> Result<(Option<OrderStatus>, PageRequest)> {
        let mut problems = Problems::default();
        let status = problems.optional_with("status", self.status, Ok);
        let page = self.page.collect(max_limit, &mut problems);
        problems.finish().map(|()| (status, page))
    }
}

impl Sales {
    pub async fn read_order(&self, caller: &Caller, id: OrderId) -> Result<Order> {
        if caller.member().is_err() {
            caller.require_in_shop(Permission::ReadOrders)?;
        }
        let find_stored = || self.platform.db.one::<Order>(store::select(&[id]));
        let mut order = find_stored().await?;
        if let (None, Caller::Member(member_id), Some(_)) = (&order, caller, self.platform.redis.servers()) {
            order = match self.gate.find_queued(*member_id, id).await? {
                // It may have been settled between the two looks.
                None => find_stored().await?,
                queued => queued,
            };
        }
        let is_visible = |order: &Order| match caller.shop() {
            Some(shop_id) => order.shop_id == shop_id,
            None => caller.is(order.member_id) || caller.may(Permission::ReadOrders),
        };
        Ok(order.filter(is_visible).ok_or(Error::NotFound("no such order".into()))?.shown_to(caller))
    }

    /// For a change to an order: waits for one that may still be queued.
    pub(crate) async fn settled_order(&self, id: OrderId) -> Result<Order> {
        let (find, started) = (|| self.platform.db.one::<Order>(store::select(&[id])), Instant::now());
        while started.elapsed() < WAIT_FOR_SETTLEMENT {
            if let Some(order) = find().await? {
                return Ok(order);
            }
            if !self.gate.may_hold(id).await? {
                return find().await?.ok_or(Error::NotFound("no such order".into()));
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Err(Error::Unavailable("the order may still be queued".into()))
    }

    /// The stored ones, newest first.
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
        self.page_of_orders(
            &Caller::Member(member_id),
            store::select_of_member(member_id, None, &page),
            &page,
        )
        .await
    }

    pub async fn list_orders(
        &self,
        caller: &Caller,
        sale_id: SaleId,
        query: OrderQuery,
    ) -> Result<Page<Order>> {
        self.require_reader_of_orders(caller, sale_id).await?;
        let (status, page) = query.check(STAFF_MAX_LIMIT)?;
        self.page_of_orders(caller, store::select_page(Some(sale_id), status, &page), &page).await
    }

    /// Newest first: of one sale, or of all.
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
        self.page_of_orders(caller, store::select_latest(sale_id, status, &page), &page).await
    }

    async fn page_of_orders(&self, caller: &Caller, sql: Sql, page: &PageRequest) -> Result<Page<Order>> {
        let orders: Vec<Order> = self.platform.db.all(sql).await?;
        Ok(page
            .page(orders.into_iter().map(|order| order.shown_to(caller)).collect(), |order| order.id.get()))
    }
}
