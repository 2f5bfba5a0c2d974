//! The transitions that callers ask for.

use jishi_kernel::input::{Line, Problems, Reason, Request, Required, Unknown};
use jishi_kernel::{Actor, Caller, Cents, Error, Id, OrderId, Permission, Result, ShopId, boxed};
use jishi_platform::idempotency::Idempotency;
use serde::Serialize;
use utoipa::ToSchema;

use super::transition::{Outcome, Refund, Transition, TransitionRequest};
use crate::order::model::Order;
use crate::order::store;
use crate::order::voucher::VoucherCode;
use crate::payment::model::{Payment, PaymentOutcome};
use crate::{Sales, errors};

#[derive(Debug, Request)]
pub struct PaymentReport {
    /// What your payment provider calls this payment. It names one payment, across all orders.
    #[request(example = "4200001234202701011234567890")]
    reference: Required<Line<128>>,
    amount_cents: Required<Cents>,
    unknown: Unknown,
}

#[derive(Serialize, ToSchema)]
pub struct PaymentReceipt {
    pub order: Order,
    pub outcome: PaymentOutcome,
    pub payment: Payment,
}

#[derive(Debug, Request)]
pub struct Redemption {
    /// Case, spaces and hyphens do not matter.
    #[request(example = "7K3M-9QWX-2HVB-5RTD")]
    voucher_code: Required<VoucherCode>,
    unknown: Unknown,
}

#[boxed]
impl Sales {
    pub async fn report_payment(
        &self,
        caller: &Caller,
        id: OrderId,
        report: PaymentReport,
    ) -> Result<PaymentReceipt> {
        caller.require(Permission::ReportPayments)?;
        let mut problems = Problems::new(&report.unknown);
        let reference = problems.required("reference", report.reference);
        let amount = problems.required("amount_cents", report.amount_cents);
        let (reference, amount) = problems.finish_with(|| reference.zip(amount))?;
        let receipt = self.record_payment(id, reference, amount).await?;
        Ok(PaymentReceipt { order: receipt.order.shown_to(caller), ..receipt })
    }

    /// For a payment that Jishi has verified itself. A repeat with the same `reference` gives the same outcome.
    pub async fn record_payment(
        &self,
        id: OrderId,
        reference: String,
        amount: Cents,
    ) -> Result<PaymentReceipt> {
        let transition = Transition::Pay { id: self.platform.ids.next()?, reference, amount };
        // The time is taken first, since the lookup may wait for a queued order.
        let at = self.platform.clock.now();
        // No lookup takes a lock, so all share one lane.
        let sale_id = match self.sale_lookups.submit(0, id).await? {
            Some(sale_id) => sale_id,
            None => self.await_stored_order(id).await?.sale_id,
        };
        let request = TransitionRequest { order_id: id, sale_id, at, transition };
        let (order, payment) = self.submit_request(&Actor::system().caller, request).await?;
        let payment = payment.ok_or_else(|| Error::internal("a payment was not recorded"))?;
        Ok(PaymentReceipt { order, outcome: payment.outcome(), payment })
    }

    pub async fn cancel_order(&self, caller: &Caller, id: OrderId) -> Result<Order> {
        self.submit_for_own_order(caller, id, Transition::Cancel).await
    }

    pub async fn refund_own_order(&self, caller: &Caller, id: OrderId) -> Result<Order> {
        self.submit_for_own_order(caller, id, Transition::Refund(Refund::ByMember)).await
    }

    async fn submit_for_own_order(
        &self,
        caller: &Caller,
        id: OrderId,
        transition: Transition,
    ) -> Result<Order> {
        let member_id = caller.member()?;
        let order = self.await_stored_order(id).await?;
        if order.member_id != member_id {
            return Err(errors::no_order());
        }
        Ok(self.submit(caller, &order, transition).await?.0)
    }

    pub async fn refund_order(&self, actor: &Actor, id: OrderId, reason: Reason) -> Result<Order> {
        actor.caller.require(Permission::RefundOrders)?;
        let transition =
            Transition::Refund(Refund::ByStaff { actor: actor.clone(), reason: reason.check()? });
        let order = self.await_stored_order(id).await?;
        Ok(self.submit(&actor.caller, &order, transition).await?.0)
    }

    /// The staff of a shop get "not found" for another shop's voucher.
    pub async fn redeem(&self, actor: &Actor, key: &Idempotency, redemption: Redemption) -> Result<Order> {
        let own_shop = actor.caller.require_in_shop(Permission::RedeemVouchers)?;
        let redeem = self.redeem_code(actor, key, own_shop, redemption);
        key.once(redeem, |created| self.read_plain_order(&actor.caller, created.id())).await
    }

    /// A caller who is confined to `own_shop` finds only its vouchers.
    pub(super) async fn find_by_code(
        &self,
        own_shop: Option<ShopId>,
        redemption: Redemption,
    ) -> Result<Order> {
        let mut problems = Problems::new(&redemption.unknown);
        let code = problems.required("voucher_code", redemption.voucher_code);
        let code = problems.finish_with(|| code)?;
        let order = self.platform.db.one::<Order>(store::select_by_code(&code)).await?;
        order.filter(|order| own_shop.is_none_or(|own| own == order.shop_id)).ok_or_else(errors::no_voucher)
    }

    async fn redeem_code(
        &self,
        actor: &Actor,
        key: &Idempotency,
        own_shop: Option<ShopId>,
        redemption: Redemption,
    ) -> Result<Order> {
        let order = self.find_by_code(own_shop, redemption).await?;
        let transition = Transition::Redeem { actor: actor.clone(), key: key.clone() };
        match self.submit(&actor.caller, &order, transition).await {
            // The cashier knows only the code. With the id, they can read when the voucher was used or is valid.
            Err(refusal @ Error::Conflict { .. }) => Err(refusal.with_param("order_id", order.id)),
            outcome => Ok(outcome?.0),
        }
    }

    /// Uses only the ids of `order`. The handler reads the rest again under the lock.
    async fn submit(&self, caller: &Caller, order: &Order, transition: Transition) -> Outcome {
        let at = self.platform.clock.now();
        let request = TransitionRequest { order_id: order.id, sale_id: order.sale_id, at, transition };
        self.submit_request(caller, request).await
    }

    async fn submit_request(&self, caller: &Caller, request: TransitionRequest) -> Outcome {
        let (order, payment) = self.transitions.submit(request.sale_id.get(), request).await??;
        Ok((self.payment_clock().current(order).shown_to(caller), payment))
    }
}
