//! Reading and listing orders.

use std::cmp::Reverse;
use std::slice;
use std::time::{Duration, Instant};

use jishi_events::OrderStatus;
use jishi_kernel::input::{Field, Problems, Request};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Error, Id, MemberId, OrderId, Permission, Result, SaleId, boxed};
use jishi_platform::db::Sql;

use super::latest;
use super::model::Order;
use super::payment_clock::PaymentClock;
use super::store::{self, MemberFilter, VoucherFilter};
use crate::{Sales, errors};

/// How long a change to a queued order waits for the order to be stored.
const QUEUED_ORDER_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, Request)]
#[request(query)]
pub struct OrderQuery {
    /// Only these. By default, all but `rejected`
    status: Field<OrderStatus>,
    #[request(flatten)]
    page: PageQuery,
}

impl OrderQuery {
    fn check(self) -> Result<(Option<OrderStatus>, PageRequest)> {
        let mut problems = Problems::default();
        let status = problems.optional("status", self.status);
        let page = self.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish().map(|()| (status, page))
    }
}

#[derive(Debug, Request)]
#[request(query)]
pub struct MemberOrderQuery {
    /// Only these
    status: Field<OrderStatus>,
    /// Only this sale's
    sale_id: Field<SaleId>,
    /// `usable`: paid, and not yet past `valid_until`. `lapsed`: not used in time, whether refunded since or not
    voucher: Field<VoucherFilter>,
    #[request(flatten)]
    page: PageQuery,
}

impl MemberOrderQuery {
    fn check(self) -> Result<(MemberFilter, PageRequest)> {
        let mut problems = Problems::default();
        let filter = MemberFilter {
            status: problems.optional("status", self.status),
            sale_id: problems.optional("sale_id", self.sale_id),
            voucher: problems.optional("voucher", self.voucher),
        };
        let page = self.page.collect(MAX_LIMIT, &mut problems);
        problems.finish().map(|()| (filter, page))
    }
}

#[boxed]
impl Sales {
    /// Reads an order with its details.
    pub async fn read_order(&self, caller: &Caller, id: OrderId) -> Result<Order> {
        let mut order = self.read_plain_order(caller, id).await?;
        self.add_details(slice::from_mut(&mut order)).await?;
        self.add_qr_code(&mut order)?;
        if caller.member().is_err() {
            self.add_staff(caller, &mut order).await?;
        }
        Ok(order)
    }

    /// Reads an order as the reply to a write has it.
    pub(crate) async fn read_plain_order(&self, caller: &Caller, id: OrderId) -> Result<Order> {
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

    pub(crate) async fn find_stored_order(&self, id: OrderId) -> Result<Option<Order>> {
        let order = self.platform.db.one::<Order>(store::select(&[id])).await?;
        Ok(order.map(|order| self.payment_clock().current(order)))
    }

    pub(crate) fn payment_clock(&self) -> PaymentClock {
        PaymentClock::new(self.maintenance.windows(), self.platform.clock.now())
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
        query: MemberOrderQuery,
    ) -> Result<Page<Order>> {
        caller.require_for(member_id, Permission::ReadOrders)?;
        let (filter, page) = query.check()?;
        let sql = store::select_of_member(member_id, filter, self.platform.clock.now(), &page);
        let mut orders = self.page_of_orders(caller, sql, &page).await?;
        self.add_details(&mut orders.items).await?;
        if filter.voucher == Some(VoucherFilter::Usable) {
            orders.items.iter_mut().try_for_each(|order| self.add_qr_code(order))?;
        }
        Ok(orders)
    }

    /// For the member's download of their data.
    pub async fn orders_of(&self, member_id: MemberId, page: PageRequest) -> Result<Page<Order>> {
        let sql =
            store::select_of_member(member_id, MemberFilter::default(), self.platform.clock.now(), &page);
        self.page_of_orders(&Caller::Member(member_id), sql, &page).await
    }

    pub async fn list_orders(
        &self,
        caller: &Caller,
        sale_id: SaleId,
        query: OrderQuery,
    ) -> Result<Page<Order>> {
        self.require_reader_of_orders(caller, sale_id).await?;
        let (status, page) = query.check()?;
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
        let (status, page) = query.check()?;
        let Page { items: ids, next_cursor } = latest::find(&self.platform, sale_id, status, &page).await?;
        let mut items = self.page_of_orders(caller, store::select(&ids), &page).await?.items;
        items.sort_unstable_by_key(|order| Reverse(order.id));
        Ok(Page { items, next_cursor })
    }

    async fn page_of_orders(&self, caller: &Caller, sql: Sql, page: &PageRequest) -> Result<Page<Order>> {
        let orders: Vec<Order> = self.platform.db.all(sql).await?;
        let clock = self.payment_clock();
        let shown = orders.into_iter().map(|order| clock.current(order).shown_to(caller)).collect();
        Ok(page.page(shown, |order| order.id.get()))
    }
}
