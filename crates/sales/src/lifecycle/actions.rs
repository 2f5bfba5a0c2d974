//! The steps that callers ask for.

use jishi_kernel::input::{Field, Problems, Reason, Unknown};
use jishi_kernel::{Actor, Caller, Cents, Error, Id, OrderId, Permission, Result, ShopId, Timestamp, text};
use jishi_platform::idempotency::Idempotency;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::journal::Outcome;
use super::{Request, Step};
use crate::order::{store, voucher};
use crate::{Order, Payment, PaymentOutcome, Sales};

#[derive(Debug, Deserialize, ToSchema)]
pub struct PaymentReport {
    /// What your payment provider calls this payment. It names one payment, across all orders.
    #[serde(default)]
    #[schema(value_type = String, required, min_length = 1, max_length = 128, example = "4200001234202701011234567890")]
    reference: Field<String>,
    #[serde(default)]
    #[schema(value_type = Cents, required)]
    amount_cents: Field<Cents>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

#[derive(Serialize, ToSchema)]
pub struct PaymentReceipt {
    pub order: Order,
    pub outcome: PaymentOutcome,
    pub payment: Payment,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct Redemption {
    /// Case, spaces and hyphens do not matter.
    #[serde(default)]
    #[schema(value_type = String, required, max_length = 64, example = "7K3M-9QWX-2HVB-5RTD")]
    voucher_code: Field<String>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl Sales {
    pub async fn report_payment(
        &self,
        caller: &Caller,
        id: OrderId,
        report: PaymentReport,
    ) -> Result<PaymentReceipt> {
        caller.require(Permission::ReportPayments)?;
        let mut problems = Problems::new(&report.unknown);
        let reference = problems.required_with("reference", report.reference, text::line(128));
        let amount = problems.required_with("amount_cents", report.amount_cents, Ok);
        let (reference, amount) = problems.finish_with(|| reference.zip(amount))?;
        let step = Step::Pay { id: self.platform.ids.next()?, reference, amount };
        // Before the order is looked up, which may wait.
        let at = self.platform.clock.now();
        let (order, payment) = self.take_step_at(at, caller, &self.settled_order(id).await?, step).await?;
        let payment = payment.ok_or_else(|| Error::internal("a payment was not recorded"))?;
        Ok(PaymentReceipt { order, outcome: payment.outcome(), payment })
    }

    pub async fn cancel_order(&self, caller: &Caller, id: OrderId) -> Result<Order> {
        let member_id = caller.member()?;
        let order = self.settled_order(id).await?;
        if order.member_id != member_id {
            return Err(Error::NotFound("no such order".into()));
        }
        Ok(self.take_step(caller, &order, Step::Cancel).await?.0)
    }

    pub async fn refund_order(&self, actor: &Actor, id: OrderId, reason: Reason) -> Result<Order> {
        actor.caller.require(Permission::RefundOrders)?;
        let step = Step::Refund { actor: actor.clone(), reason: reason.check()? };
        Ok(self.take_step(&actor.caller, &self.settled_order(id).await?, step).await?.0)
    }

    /// To the staff of a shop, another shop's voucher is not found.
    pub async fn redeem(&self, actor: &Actor, key: &Idempotency, redemption: Redemption) -> Result<Order> {
        let confined_to = actor.caller.require_in_shop(Permission::RedeemVouchers)?;
        let redeem = self.redeem_code(actor, key, confined_to, redemption);
        key.once(redeem, |created| self.read_order(&actor.caller, created.id())).await
    }

    async fn redeem_code(
        &self,
        actor: &Actor,
        key: &Idempotency,
        confined_to: Option<ShopId>,
        redemption: Redemption,
    ) -> Result<Order> {
        let mut problems = Problems::new(&redemption.unknown);
        let code = problems.required_with("voucher_code", redemption.voucher_code, voucher::read_code);
        let order =
            self.platform.db.one::<Order>(store::select_by_code(&problems.finish_with(|| code)?)).await?;
        let order = order.filter(|order| confined_to.is_none_or(|own| own == order.shop_id));
        let order = order.ok_or(Error::NotFound("no such voucher".into()))?;
        let step = Step::Redeem { actor: actor.clone(), key: key.clone() };
        match self.take_step(&actor.caller, &order, step).await {
            // The till knows only the code, and the order tells when it was used or is valid.
            Err(refusal @ Error::Conflict { .. }) => Err(refusal.with_param("order_id", order.id)),
            outcome => Ok(outcome?.0),
        }
    }

    async fn take_step(&self, caller: &Caller, order: &Order, step: Step) -> Outcome {
        self.take_step_at(self.platform.clock.now(), caller, order, step).await
    }

    /// Of `order`, only what never changes is believed.
    async fn take_step_at(&self, at: Timestamp, caller: &Caller, order: &Order, step: Step) -> Outcome {
        let request = Request { order_id: order.id, sale_id: order.sale_id, at, step };
        let (order, payment) = self.steps.submit(order.sale_id.get(), request).await??;
        Ok((order.shown_to(caller), payment))
    }
}
