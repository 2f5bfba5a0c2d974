use jishi_kernel::input::{Field, Problems};
use jishi_kernel::page::{Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Error, Id, MemberId, Permission, Result};
use serde::Deserialize;

use super::model::{Order, OrderId, OrderStatus};
use super::store;
use crate::{SaleId, Sales};

#[derive(Debug, Deserialize)]
pub struct OrderQuery {
    #[serde(default)]
    status: Field<OrderStatus>,
    #[serde(flatten)]
    page: PageQuery,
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
        let order = order.ok_or(Error::NotFound("order"))?;
        let is_visible = match caller.shop() {
            Some(shop_id) => self.sales.get(order.sale_id).await?.is_some_and(|sale| sale.shop_id == shop_id),
            None => caller.is(order.member_id) || caller.may(Permission::ReadOrders),
        };
        is_visible.then_some(order).ok_or(Error::NotFound("order"))
    }

    /// The stored ones, newest first.
    pub async fn orders_of(
        &self,
        caller: &Caller,
        member_id: MemberId,
        page: PageRequest,
    ) -> Result<Page<Order>> {
        caller.require_for(member_id, Permission::ReadOrders)?;
        let orders = self.platform.db.all(store::select_of_member(member_id, &page)).await?;
        Ok(page.page(orders, |order: &Order| order.id.get()))
    }

    pub async fn list_orders(
        &self,
        caller: &Caller,
        sale_id: SaleId,
        query: OrderQuery,
    ) -> Result<Page<Order>> {
        self.require_reader_of_orders(caller, sale_id).await?;
        let mut problems = Problems::default();
        let status = problems.optional("status", query.status, Ok);
        let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish()?;
        let orders = self.platform.db.all(store::select_page(sale_id, status, &page)).await?;
        Ok(page.page(orders, |order: &Order| order.id.get()))
    }
}
