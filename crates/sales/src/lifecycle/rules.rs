//! Which transitions an order allows. It does no I/O.
//!
//! ```text
//! pending_payment ─┬→ paid ─┬→ redeemed
//!                  │        └→ refunded
//!                  ├→ cancelled
//!                  └→ expired
//! ```

use jishi_events::OrderStatus::{Cancelled, Paid, PendingPayment, Redeemed, Refunded};
use jishi_events::{OrderStatus, OwedBecause};
use jishi_kernel::{Cents, Error, Timestamp};

use crate::errors;
use crate::order::model::Order;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TransitionRefusal {
    Closed,
    NotPaid,
    AlreadyRedeemed,
    NotYetValid,
    NoLongerValid,
}

/// The next status, or `None` if the order has it already.
type NextStatus = Result<Option<OrderStatus>, TransitionRefusal>;

pub fn is_overdue(order: &Order, at: Timestamp) -> bool {
    order.status == PendingPayment && order.pay_by.is_some_and(|pay_by| at >= pay_by)
}

pub fn pay(order: &Order, amount: Cents) -> Result<(), OwedBecause> {
    match order.status {
        PendingPayment if amount == order.price_cents => Ok(()),
        PendingPayment => Err(OwedBecause::WrongAmount),
        Paid | Redeemed => Err(OwedBecause::AlreadyPaid),
        _ => Err(OwedBecause::TooLate),
    }
}

pub fn cancel(order: &Order) -> NextStatus {
    match order.status {
        PendingPayment => Ok(Some(Cancelled)),
        Cancelled => Ok(None),
        _ => Err(TransitionRefusal::Closed),
    }
}

/// An order can also be refunded after its voucher has expired.
pub fn refund(order: &Order) -> NextStatus {
    match order.status {
        Paid => Ok(Some(Refunded)),
        Refunded => Ok(None),
        Redeemed => Err(TransitionRefusal::AlreadyRedeemed),
        PendingPayment => Err(TransitionRefusal::NotPaid),
        _ => Err(TransitionRefusal::Closed),
    }
}

pub fn redeem(order: &Order, at: Timestamp) -> NextStatus {
    match order.status {
        Paid if Some(at) < order.valid_from => Err(TransitionRefusal::NotYetValid),
        Paid if Some(at) >= order.valid_until => Err(TransitionRefusal::NoLongerValid),
        Paid => Ok(Some(Redeemed)),
        Redeemed => Err(TransitionRefusal::AlreadyRedeemed),
        _ => Err(TransitionRefusal::Closed),
    }
}

impl From<TransitionRefusal> for Error {
    fn from(refusal: TransitionRefusal) -> Self {
        match refusal {
            TransitionRefusal::Closed => errors::order_closed(),
            TransitionRefusal::NotPaid => errors::not_paid(),
            TransitionRefusal::AlreadyRedeemed => errors::already_redeemed(),
            TransitionRefusal::NotYetValid => errors::voucher_not_yet_valid(),
            TransitionRefusal::NoLongerValid => errors::voucher_expired(),
        }
    }
}

#[cfg(test)]
mod tests {
    use jishi_kernel::Id;

    use super::*;
    use crate::order::attempt::{OrderAttempt, OrderPath};
    use crate::sale::model::Sale;

    fn placed(sale: &Sale) -> Order {
        let at = Timestamp::from_millis(50);
        let attempt = OrderAttempt {
            key_digest: None,
            order_id: Id::new(1),
            sale_id: sale.id,
            member_id: Id::new(1),
            at,
            price_cents: sale.price_cents,
            path: OrderPath::Direct,
        };
        Order::placed(&attempt, sale, at)
    }

    #[test]
    fn the_deadline_is_the_first_moment_too_late() {
        let order = placed(&Sale::example(1));
        assert_eq!(
            [900_049, 900_050].map(|ms| is_overdue(&order, Timestamp::from_millis(ms))),
            [false, true]
        );
    }

    #[test]
    fn a_voucher_is_valid_from_its_start_until_before_its_end() {
        let voucher_valid_from = Some(Timestamp::from_millis(1000));
        let order = placed(&Sale { price_cents: Cents(0), voucher_valid_from, ..Sale::example(1) });
        assert_eq!(
            [999, 1000, 3_600_999, 3_601_000].map(|ms| redeem(&order, Timestamp::from_millis(ms))),
            [
                Err(TransitionRefusal::NotYetValid),
                Ok(Some(Redeemed)),
                Ok(Some(Redeemed)),
                Err(TransitionRefusal::NoLongerValid)
            ]
        );
    }
}
