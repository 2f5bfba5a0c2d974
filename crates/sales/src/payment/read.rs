//! Listing payments.

use jishi_kernel::input::{Field, Problems, Request};
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Id, OrderId, PaymentId, Permission, Result};
use jishi_platform::db::Table;

use super::model::{Payment, PaymentStatus};
use super::store;
use crate::Sales;
use crate::order::model::Order;

#[derive(Debug, Request)]
#[request(query)]
pub struct PaymentQuery {
    /// Only these. `owed_back` is all that is still to be paid back
    status: Field<PaymentStatus>,
    /// Only this order's
    order_id: Field<OrderId>,
    /// Only the one that your provider calls so
    reference: Field<String>,
    #[request(flatten)]
    page: PageQuery,
}

impl Sales {
    /// Lists the oldest first.
    pub async fn list_payments(&self, caller: &Caller, query: PaymentQuery) -> Result<Page<Payment>> {
        // A caller who pays money back must see what is owed.
        caller.require(Permission::ReturnPayments).or_else(|_| caller.require(Permission::ReadOrders))?;
        let mut problems = Problems::default();
        let status = problems.optional("status", query.status);
        let order_id = problems.optional("order_id", query.order_id);
        let reference = problems.optional("reference", query.reference);
        let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish()?;
        let sql = Payment::select()
            .and_compare(Payment::ID, ">", PaymentId::new(page.last.unwrap_or(0)))
            .and_eq_if_some(Payment::STATUS, status)
            .and_eq_if_some(Payment::ORDER_ID, order_id)
            .and_eq_if_some(Payment::REFERENCE, reference)
            .push(" ORDER BY id LIMIT ?")
            .bind(page.rows_to_fetch());
        Ok(page.page(self.platform.db.all(sql).await?, |payment: &Payment| payment.id.get()))
    }

    /// For a member's download of their data.
    pub async fn payments_for(&self, orders: &[Order]) -> Result<Vec<Payment>> {
        store::of_orders(&self.platform.db, orders).await
    }
}
