//! Listing payments.

use jishi_kernel::input::{Field, Problems, Request};
use jishi_kernel::page::{Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Id, OrderId, PaymentId, Permission, Result, boxed};
use jishi_platform::db::{Sql, Table};

use super::model::{Payment, PaymentStatus};
use super::store;
use crate::order::model::Order;
use crate::{Sales, errors};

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

impl PaymentQuery {
    fn check(self, caller: &Caller) -> Result<(Sql, PageRequest)> {
        // A caller who pays money back must see what is owed.
        caller.require(Permission::ReturnPayments).or_else(|_| caller.require(Permission::ReadOrders))?;
        let mut problems = Problems::default();
        let filtered = Payment::select()
            .and_eq_if_some(Payment::STATUS, problems.optional("status", self.status))
            .and_eq_if_some(Payment::ORDER_ID, problems.optional("order_id", self.order_id))
            .and_eq_if_some(Payment::REFERENCE, problems.optional("reference", self.reference));
        let page = self.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish().map(|()| (filtered, page))
    }
}

#[boxed]
impl Sales {
    /// Lists the oldest first.
    pub async fn list_payments(&self, caller: &Caller, query: PaymentQuery) -> Result<Page<Payment>> {
        let (filtered, page) = query.check(caller)?;
        let sql = filtered.and_compare(Payment::ID, ">", PaymentId::new(page.last.unwrap_or(0)));
        self.page_of_payments(sql.push(" ORDER BY id"), &page).await
    }

    /// Lists the newest first.
    pub async fn list_latest_payments(&self, caller: &Caller, query: PaymentQuery) -> Result<Page<Payment>> {
        let (filtered, page) = query.check(caller)?;
        let sql = filtered.and_compare(Payment::ID, "<", PaymentId::new(page.last.unwrap_or(i64::MAX)));
        self.page_of_payments(sql.push(" ORDER BY id DESC"), &page).await
    }

    async fn page_of_payments(&self, sorted: Sql, page: &PageRequest) -> Result<Page<Payment>> {
        let payments = self.platform.db.all(sorted.push(" LIMIT ?").bind(page.rows_to_fetch())).await?;
        Ok(page.page(payments, |payment: &Payment| payment.id.get()))
    }

    pub async fn read_payment(&self, caller: &Caller, id: PaymentId) -> Result<Payment> {
        caller.require(Permission::ReadOrders)?;
        self.platform.db.one(Payment::select().and_eq(Payment::ID, id)).await?.ok_or_else(errors::no_payment)
    }

    /// For a member's download of their data.
    pub async fn payments_for(&self, orders: &[Order]) -> Result<Vec<Payment>> {
        store::of_orders(&self.platform.db, orders).await
    }
}
