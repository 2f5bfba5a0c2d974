//! One sale's orders as a transaction has locked them, and all that a batch of requests makes of them. No I/O.

use std::collections::{BTreeSet, HashMap};

use jishi_kernel::{Actor, Cents, Error, MemberId, OrderId, PaymentId, Result, Timestamp};
use jishi_platform::audit::Audit;
use jishi_platform::idempotency::Idempotency;
use jishi_platform::outbox::NewEvent;
use serde_json::json;

use super::{Request, Step, rules};
use crate::payment::OwedBecause;
use crate::{Order, OrderStatus, Payment, PaymentStatus};

/// The order after the request, and the payment if the request was one.
pub type Outcome = Result<(Order, Option<Payment>)>;

pub struct Journal {
    now: Timestamp,
    pub orders: HashMap<OrderId, Order>,
    /// By reference: those that the batch names, and those of the orders that it refunds.
    payments: HashMap<String, Payment>,
    pub changes: Changes,
}

/// What the transaction must store.
#[derive(Default)]
pub struct Changes {
    pub moved: BTreeSet<OrderId>,
    pub newly_paid: Vec<Order>,
    pub new_payments: Vec<Payment>,
    pub refunded_payments: Vec<Payment>,
    pub events: Vec<NewEvent>,
    pub audits: Vec<Audit>,
    /// Those of the redemptions.
    pub keys: Vec<(Idempotency, OrderId)>,
}

impl Journal {
    pub fn new(orders: Vec<Order>, payments: Vec<Payment>, now: Timestamp) -> Self {
        let orders = orders.into_iter().map(|order| (order.id, order)).collect();
        let payments = payments.into_iter().map(|payment| (payment.reference.clone(), payment)).collect();
        Self { now, orders, payments, changes: Changes::default() }
    }

    pub fn enter(&mut self, Request { order_id, at, step, .. }: &Request) -> Outcome {
        let mut order = self.orders.get(order_id).cloned().ok_or(Error::NotFound("no such order".into()))?;
        // Whatever the request is, so that no outcome depends on how soon the expiry came round.
        if rules::is_overdue(&order, *at) {
            order = self.advance(order, OrderStatus::Expired);
        }
        let next = match step {
            Step::Pay { id, reference, amount } => return self.pay(order, *id, reference, *amount),
            Step::Expire => None,
            Step::Cancel => rules::cancel(&order)?,
            Step::Refund { .. } => rules::refund(&order)?,
            // The instance that took the payment may have a clock that runs ahead of ours.
            Step::Redeem { .. } => rules::redeem(&order, order.updated_at.max(*at))?,
        };
        let Some(status) = next else { return Ok((order, None)) };
        let order = self.advance(order, status);
        match step {
            Step::Refund { actor, reason } => {
                self.owe_refund(&order);
                self.audit(&order, actor, "order.refunded", Some(reason.clone()));
            }
            Step::Redeem { actor, key } => {
                self.audit(&order, actor, "order.redeemed", None);
                self.changes.keys.push((key.clone(), order.id));
            }
            _ => {}
        }
        Ok((order, None))
    }

    /// Those whose orders this batch has cancelled or expired.
    pub fn members_who_left_unpaid(&self) -> Vec<MemberId> {
        let moved = self.changes.moved.iter().filter_map(|id| self.orders.get(id));
        moved
            .filter(|order| OrderStatus::UNPAID.contains(&order.status))
            .map(|order| order.member_id)
            .collect()
    }

    fn pay(&mut self, order: Order, id: PaymentId, reference: &str, amount_cents: Cents) -> Outcome {
        if let Some(first) = self.payments.get(reference) {
            let is_replay = (first.order_id, first.amount_cents) == (order.id, amount_cents);
            return is_replay
                .then(|| (order, Some(first.clone())))
                .ok_or(jishi_kernel::errors::key_reused("reference"));
        }
        let owed_because = rules::pay(&order, amount_cents).err();
        let status = owed_because.map_or(PaymentStatus::Applied, |_| PaymentStatus::OwedBack);
        let (reference, created_at, updated_at) = (reference.to_owned(), self.now, self.now);
        let payment = Payment {
            id,
            order_id: order.id,
            reference,
            amount_cents,
            status,
            owed_because,
            created_at,
            updated_at,
        };
        self.payments.insert(payment.reference.clone(), payment.clone());
        self.changes.new_payments.push(payment.clone());
        if owed_because.is_some() {
            self.changes.events.push(payment.event("jishi.payment.owed_back"));
            return Ok((order, Some(payment)));
        }
        Ok((self.advance(order, OrderStatus::Paid), Some(payment)))
    }

    /// A free voucher has no payment.
    fn owe_refund(&mut self, order: &Order) {
        let paid_it =
            |payment: &&mut Payment| payment.order_id == order.id && payment.status == PaymentStatus::Applied;
        let Some(payment) = self.payments.values_mut().find(paid_it) else { return };
        (payment.status, payment.owed_because) = (PaymentStatus::OwedBack, Some(OwedBecause::Refunded));
        payment.updated_at = order.updated_at;
        self.changes.events.push(payment.event("jishi.payment.owed_back"));
        self.changes.refunded_payments.push(payment.clone());
    }

    fn advance(&mut self, old: Order, status: OrderStatus) -> Order {
        // The events of one order are ordered by it.
        let updated_at = self.now.after(old.updated_at);
        let mut order = Order { status, pay_by: None, updated_at, ..old };
        if status == OrderStatus::Paid {
            order = order.with_voucher();
            self.changes.newly_paid.push(order.clone());
        }
        self.changes.events.push(order.event(status.event_type()));
        self.changes.moved.insert(order.id);
        self.orders.insert(order.id, order.clone());
        order
    }

    fn audit(&mut self, order: &Order, actor: &Actor, action: &str, reason: Option<String>) {
        let (before, after) = (json!({"status": OrderStatus::Paid}), json!({"status": order.status}));
        let audit = Audit::new(actor, action, format!("orders/{}", order.id));
        self.changes.audits.push(Audit { member_id: Some(order.member_id), reason, before, after, ..audit });
    }
}
