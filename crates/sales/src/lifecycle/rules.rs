//! Which step an order may take. No I/O.
//!
//! ```text
//! pending_payment ─┬→ paid ─┬→ redeemed
//!                  │        └→ refunded
//!                  ├→ cancelled
//!                  └→ expired
//! ```

use jishi_kernel::{Cents, Error, Timestamp};

use crate::OrderStatus::{Cancelled, Paid, PendingPayment, Redeemed, Refunded};
use crate::payment::OwedBecause;
use crate::{Order, OrderStatus};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    Closed,
    NotPaid,
    AlreadyRedeemed,
    NotYetValid,
    NoLongerValid,
}

/// The status to move to; `None` if the order has it already.
type Verdict = Result<Option<OrderStatus>, Refusal>;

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

pub fn cancel(order: &Order) -> Verdict {
    match order.status {
        PendingPayment => Ok(Some(Cancelled)),
        Cancelled => Ok(None),
        _ => Err(Refusal::Closed),
    }
}

/// Also after the voucher's validity has run out.
pub fn refund(order: &Order) -> Verdict {
    match order.status {
        Paid => Ok(Some(Refunded)),
        Refunded => Ok(None),
        Redeemed => Err(Refusal::AlreadyRedeemed),
        PendingPayment => Err(Refusal::NotPaid),
        _ => Err(Refusal::Closed),
    }
}

pub fn redeem(order: &Order, at: Timestamp) -> Verdict {
    match order.status {
        Paid if Some(at) < order.valid_from => Err(Refusal::NotYetValid),
        Paid if Some(at) >= order.valid_until => Err(Refusal::NoLongerValid),
        Paid => Ok(Some(Redeemed)),
        Redeemed => Err(Refusal::AlreadyRedeemed),
        _ => Err(Refusal::Closed),
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Closed => Self::conflict(
                "order_closed",
                "the order has been paid, cancelled or refunded, or has expired",
            ),
            Refusal::NotPaid => Self::conflict("not_paid", "the order has not been paid"),
            Refusal::AlreadyRedeemed => Self::conflict("already_redeemed", "the voucher has been redeemed"),
            Refusal::NotYetValid => Self::conflict("voucher_not_yet_valid", "the voucher is not valid yet"),
            Refusal::NoLongerValid => Self::conflict("voucher_expired", "the voucher is no longer valid"),
        }
    }
}

#[cfg(test)]
mod tests {
    use jishi_kernel::Id;

    use super::*;
    use crate::order::{Attempt, Way};
    use crate::sale::Sale;

    fn placed(sale: &Sale) -> Order {
        let (at, price_cents) = (Timestamp::from_millis(50), sale.price_cents);
        let attempt = Attempt {
            key_digest: None,
            order_id: Id::new(1),
            sale_id: sale.id,
            member_id: Id::new(1),
            at,
            price_cents,
            way: Way::Direct,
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
            [Err(Refusal::NotYetValid), Ok(Some(Redeemed)), Ok(Some(Redeemed)), Err(Refusal::NoLongerValid)]
        );
    }
}
