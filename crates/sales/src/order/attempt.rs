//! A request for a unit, and the ways in which it is refused.

use jishi_kernel::{Cents, Error, MemberId, OrderId, SaleId, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A member's request for one unit. As JSON, it is an entry in a sale's stream.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub order_id: OrderId,
    pub sale_id: SaleId,
    pub member_id: MemberId,
    /// The sale's window is judged at this moment, however late the attempt is settled.
    pub at: Timestamp,
    /// The price that the buyer was shown, which holds if they were answered 202.
    pub price_cents: Cents,
    /// Of its `Idempotency-Key`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_digest: Option<i64>,
    #[serde(skip)]
    pub way: Way,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Way {
    /// The buyer waits for the outcome, and the attempt is settled once.
    Direct,
    /// The buyer waits, but the gate gave no answer, so the attempt may be in the stream as well.
    DirectAfterGate,
    /// The buyer was answered 202. The attempt may be delivered again, and a refusal must be stored.
    #[default]
    Queued,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    SoldOut,
    AlreadyOrdered {
        order_id: OrderId,
    },
    /// Its key has placed this order, which is closed by now.
    Repeat {
        order_id: OrderId,
    },
    /// By a member who had the same phone or subject.
    OrderedByFormerBuyer,
    TooManyUnpaid,
    NotStarted,
    Ended,
    Paused,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::SoldOut => Self::conflict("sold_out", "the sale is sold out"),
            Refusal::NotStarted => Self::conflict("sale_not_started", "the sale has not started"),
            Refusal::Ended => Self::conflict("sale_ended", "the sale has ended"),
            Refusal::Paused => Self::conflict("sale_paused", "the sale is paused"),
            Refusal::TooManyUnpaid => Self::conflict(
                "too_many_unpaid",
                "too many of your orders in this sale were cancelled or expired",
            ),
            Refusal::OrderedByFormerBuyer => Self::conflict(
                "already_ordered",
                "your phone or sign-in has already been used to order in this sale",
            ),
            Refusal::AlreadyOrdered { order_id } | Refusal::Repeat { order_id } => {
                Self::conflict("already_ordered", "you already have an order in this sale")
                    .with_param("order_id", order_id)
            }
        }
    }
}

/// A refusal as it is stored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rejection {
    SoldOut = 1,
    AlreadyOrdered = 2,
    SaleNotStarted = 3,
    SaleEnded = 4,
    TooManyUnpaid = 5,
}

impl Rejection {
    pub(crate) const ALL: [Self; 5] =
        [Self::SoldOut, Self::AlreadyOrdered, Self::SaleNotStarted, Self::SaleEnded, Self::TooManyUnpaid];

    /// A pause rejects nothing that was accepted before it.
    pub(crate) fn of(refusal: Refusal) -> Option<Self> {
        match refusal {
            Refusal::SoldOut => Some(Self::SoldOut),
            Refusal::AlreadyOrdered { .. } | Refusal::Repeat { .. } | Refusal::OrderedByFormerBuyer => {
                Some(Self::AlreadyOrdered)
            }
            Refusal::TooManyUnpaid => Some(Self::TooManyUnpaid),
            Refusal::NotStarted => Some(Self::SaleNotStarted),
            Refusal::Ended => Some(Self::SaleEnded),
            Refusal::Paused => None,
        }
    }
}
