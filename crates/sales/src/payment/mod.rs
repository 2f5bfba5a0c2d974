//! The record of money received, and of what must go back. Jishi moves none itself.

mod model;
pub(crate) mod store;

use jishi_kernel::input::{Field, Problems, Reason};
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, Error, Id, OrderId, PaymentId, Permission, Result};
use jishi_platform::audit::Audit;
use jishi_platform::db::retrying;
use serde::Deserialize;

pub use self::model::OwedBecause;
pub use self::model::{Payment, PaymentOutcome, PaymentStatus};
use crate::{Order, Sales};

#[derive(Debug, Deserialize)]
pub struct PaymentQuery {
    #[serde(default)]
    status: Field<PaymentStatus>,
    #[serde(default)]
    order_id: Field<OrderId>,
    #[serde(default)]
    reference: Field<String>,
    #[serde(flatten)]
    page: PageQuery,
}

impl Sales {
    /// Oldest first.
    pub async fn list_payments(&self, caller: &Caller, query: PaymentQuery) -> Result<Page<Payment>> {
        // Whoever pays back must see what is owed.
        caller.require(Permission::ReturnPayments).or_else(|_| caller.require(Permission::ReadOrders))?;
        let mut problems = Problems::default();
        let status = problems.optional_with("status", query.status, Ok);
        let order_id = problems.optional_with("order_id", query.order_id, Ok);
        let reference = problems.optional_with("reference", query.reference, Ok);
        let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish()?;
        let payments = self.platform.db.all(store::select_page(status, order_id, reference, &page)).await?;
        Ok(page.page(payments, |payment: &Payment| payment.id.get()))
    }

    /// For a member's download of their data.
    pub async fn payments_for(&self, orders: &[Order]) -> Result<Vec<Payment>> {
        store::of_orders(&self.platform.db, orders).await
    }

    /// Records that what was owed has been paid back.
    pub async fn return_payment(&self, actor: &Actor, id: PaymentId, reason: Reason) -> Result<Payment> {
        actor.caller.require(Permission::ReturnPayments)?;
        let reason = reason.check()?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let old: Payment = write
                .one(store::select(id).for_update())
                .await?
                .ok_or(Error::NotFound("no such payment".into()))?;
            match old.status {
                PaymentStatus::Applied => {
                    return Err(Error::conflict("not_owed", "this payment is not owed back"));
                }
                PaymentStatus::Returned => return Ok(old),
                PaymentStatus::OwedBack => {}
            }
            let updated_at = self.platform.clock.now_after(old.updated_at);
            let payment = Payment { status: PaymentStatus::Returned, updated_at, ..old };
            store::update(&mut write, &payment).await?;
            write.emit(payment.event("jishi.payment.returned"));
            let audit = Audit::new(actor, "payment.returned", format!("payments/{id}"));
            write.audit(Audit { reason: Some(reason.clone()), ..audit });
            write.commit().await.map(|()| payment)
        })
        .await
    }
}
