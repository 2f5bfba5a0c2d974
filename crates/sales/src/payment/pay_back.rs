//! Recording that a payment which was owed back has been paid back.

use jishi_events::{Event, PaymentReturned};
use jishi_kernel::input::Reason;
use jishi_kernel::{Actor, PaymentId, Permission, Result, boxed};
use jishi_platform::audit::Audit;
use jishi_platform::db::{Table, retrying};

use super::model::{Payment, PaymentStatus};
use super::store;
use crate::{Sales, errors};

#[boxed]
impl Sales {
    pub async fn return_payment(&self, actor: &Actor, id: PaymentId, reason: Reason) -> Result<Payment> {
        actor.caller.require(Permission::ReturnPayments)?;
        self.record_return(actor, id, reason.check()?).await
    }

    /// For money that Jishi has paid back itself. A repeat changes nothing.
    pub async fn record_return(&self, actor: &Actor, id: PaymentId, reason: String) -> Result<Payment> {
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let lock = Payment::select().and_eq(Payment::ID, id).for_update();
            let old: Payment = write.one(lock).await?.ok_or_else(errors::no_payment)?;
            match old.status {
                PaymentStatus::Applied => return Err(errors::not_owed()),
                PaymentStatus::Returned => return Ok(old),
                PaymentStatus::OwedBack => {}
            }
            let updated_at = self.platform.clock.now_after(old.updated_at);
            let payment = Payment { status: PaymentStatus::Returned, updated_at, ..old };
            store::update_status(&mut write, &payment).await?;
            write.emit(PaymentReturned(payment.event_data()).at(updated_at));
            let audit = Audit::new(actor, "payment.returned", format!("payments/{id}"));
            write.audit(Audit { reason: Some(reason.clone()), ..audit });
            write.commit().await.map(|()| payment)
        })
        .await
    }
}
