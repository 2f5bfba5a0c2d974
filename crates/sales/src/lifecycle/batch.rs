//! Applies a batch of transitions to the orders of one locked sale, in memory.

use std::collections::{BTreeSet, HashMap};

use jishi_events::{Event, OrderStatus, OwedBecause, PaymentOwedBack};
use jishi_kernel::{Actor, Cents, MemberId, OrderId, PaymentId, Timestamp};
use jishi_platform::audit::Audit;
use jishi_platform::idempotency::Idempotency;
use jishi_platform::outbox::NewEvent;
use serde_json::json;

use super::rules;
use super::transition::{Outcome, Transition, TransitionRequest};
use crate::errors;
use crate::order::model::Order;
use crate::payment::model::{Payment, PaymentStatus};

pub struct TransitionBatch {
    now: Timestamp,
    pub orders: HashMap<OrderId, Order>,
    /// The payments that the batch names, and those of the orders that it refunds, by reference.
    payments: HashMap<String, Payment>,
    pub changes: Changes,
}

/// What the transaction must store.
#[derive(Default)]
pub struct Changes {
    pub changed_orders: BTreeSet<OrderId>,
    pub newly_paid: Vec<Order>,
    pub new_payments: Vec<Payment>,
    pub refunded_payments: Vec<Payment>,
    pub events: Vec<NewEvent>,
    pub audits: Vec<Audit>,
    pub redemption_keys: Vec<(Idempotency, OrderId)>,
}

impl TransitionBatch {
    pub fn new(orders: Vec<Order>, payments: Vec<Payment>, now: Timestamp) -> Self {
        let orders = orders.into_iter().map(|order| (order.id, order)).collect();
        let payments = payments.into_iter().map(|payment| (payment.reference.clone(), payment)).collect();
        Self { now, orders, payments, changes: Changes::default() }
    }

    pub fn apply(
        &mut self,
        TransitionRequest { order_id, at, transition, .. }: &TransitionRequest,
    ) -> Outcome {
        let mut order = self.orders.get(order_id).cloned().ok_or_else(errors::no_order)?;
        // Any request expires an overdue order, so that no outcome depends on when the expiry task runs.
        if rules::is_overdue(&order, *at) {
            order = self.set_status(order, OrderStatus::Expired);
        }
        let next = match transition {
            Transition::Pay { id, reference, amount } => return self.pay(order, *id, reference, *amount),
            Transition::Expire => None,
            Transition::Cancel => rules::cancel(&order)?,
            Transition::Refund { .. } => rules::refund(&order)?,
            // The instance that took the payment may have a clock that runs ahead of ours.
            Transition::Redeem { .. } => rules::redeem(&order, order.updated_at.max(*at))?,
        };
        let Some(status) = next else { return Ok((order, None)) };
        let order = self.set_status(order, status);
        match transition {
            Transition::Refund { actor, reason } => {
                self.owe_refund(&order);
                self.audit(&order, actor, "order.refunded", Some(reason.clone()));
            }
            Transition::Redeem { actor, key } => {
                self.audit(&order, actor, "order.redeemed", None);
                self.changes.redemption_keys.push((key.clone(), order.id));
            }
            _ => {}
        }
        Ok((order, None))
    }

    /// The members whose orders this batch has cancelled or expired.
    pub fn members_with_unpaid_orders(&self) -> Vec<MemberId> {
        let changed_orders = self.changes.changed_orders.iter().filter_map(|id| self.orders.get(id));
        changed_orders
            .filter(|order| OrderStatus::UNPAID.contains(&order.status))
            .map(|order| order.member_id)
            .collect()
    }

    fn pay(&mut self, order: Order, id: PaymentId, reference: &str, amount_cents: Cents) -> Outcome {
        if let Some(first) = self.payments.get(reference) {
            let is_replay = (first.order_id, first.amount_cents) == (order.id, amount_cents);
            if !is_replay {
                return Err(jishi_kernel::errors::key_reused("reference"));
            }
            return Ok((order, Some(first.clone())));
        }
        let owed_because = rules::pay(&order, amount_cents).err();
        let status = owed_because.map_or(PaymentStatus::Applied, |_| PaymentStatus::OwedBack);
        let payment = Payment {
            id,
            order_id: order.id,
            reference: reference.to_owned(),
            amount_cents,
            status,
            owed_because,
            created_at: self.now,
            updated_at: self.now,
        };
        self.payments.insert(payment.reference.clone(), payment.clone());
        self.changes.new_payments.push(payment.clone());
        if owed_because.is_some() {
            self.changes.events.push(PaymentOwedBack(payment.event_data()).at(payment.updated_at));
            return Ok((order, Some(payment)));
        }
        Ok((self.set_status(order, OrderStatus::Paid), Some(payment)))
    }

    /// Marks the order's payment as owed back. A free voucher has no payment.
    fn owe_refund(&mut self, order: &Order) {
        let is_applied =
            |payment: &&mut Payment| payment.order_id == order.id && payment.status == PaymentStatus::Applied;
        let Some(payment) = self.payments.values_mut().find(is_applied) else { return };
        payment.status = PaymentStatus::OwedBack;
        payment.owed_because = Some(OwedBecause::Refunded);
        payment.updated_at = order.updated_at;
        self.changes.events.push(PaymentOwedBack(payment.event_data()).at(payment.updated_at));
        self.changes.refunded_payments.push(payment.clone());
    }

    fn set_status(&mut self, old: Order, status: OrderStatus) -> Order {
        // The time must rise, since it sorts the events of one order.
        let updated_at = self.now.after(old.updated_at);
        let mut order = Order { status, pay_by: None, updated_at, ..old };
        if status == OrderStatus::Paid {
            order = order.with_voucher();
            self.changes.newly_paid.push(order.clone());
        }
        self.changes.events.push(order.status_event());
        self.changes.changed_orders.insert(order.id);
        self.orders.insert(order.id, order.clone());
        order
    }

    fn audit(&mut self, order: &Order, actor: &Actor, action: &str, reason: Option<String>) {
        let before = json!({"status": OrderStatus::Paid});
        let after = json!({"status": order.status});
        let audit = Audit::new(actor, action, format!("orders/{}", order.id));
        self.changes.audits.push(Audit { member_id: Some(order.member_id), reason, before, after, ..audit });
    }
}
