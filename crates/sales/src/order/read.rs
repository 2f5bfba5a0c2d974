use jishi_kernel::input::{Field, Problems};
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Error, Id, Permission, Result};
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
        let find_stored = || self.platform.db.one::<Order>(store::select(&[id]));
        let mut order = find_stored().await?;
        if let (None, Caller::Member(member_id), Some(_)) = (&order, caller, self.platform.redis.servers()) {
            order = match self.gate.find_queued(*member_id, id).await? {
                // It may have been settled between the two looks.
                None => find_stored().await?,
                queued => queued,
            };
        }
        order
            .filter(|order| caller.is(order.member_id) || caller.may(Permission::ReadOrders))
            .ok_or(Error::NotFound("order"))
    }

    pub async fn list_orders(
        &self,
        caller: &Caller,
        sale_id: SaleId,
        query: OrderQuery,
    ) -> Result<Page<Order>> {
        caller.require(Permission::ReadOrders)?;
        let mut problems = Problems::default();
        let status = problems.optional("status", query.status, Ok);
        let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish()?;
        self.sales.get(sale_id).await?.ok_or(Error::NotFound("sale"))?;
        let orders = self.platform.db.all(store::select_page(sale_id, status, page)).await?;
        Ok(page.page(orders, |order: &Order| order.id.get()))
    }
}
