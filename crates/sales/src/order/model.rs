use std::time::Duration;

use jishi_kernel::input::{FromJson, Invalid, choice};
use jishi_kernel::{Cents, Error, Id, MemberId, Timestamp, id_type};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::sale::{Sale, SaleId};

id_type! {
    /// An order's id, as a decimal string.
    OrderId
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Order {
    pub id: OrderId,
    pub sale_id: SaleId,
    pub member_id: MemberId,
    pub status: OrderStatus,
    /// Why, if the status is `rejected`.
    pub rejection: Option<Rejection>,
    pub price_cents: Cents,
    /// The deadline, while payment is pending.
    pub pay_by: Option<Timestamp>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl Order {
    /// Accepted by the gate, and not yet decided.
    pub(crate) fn queued(attempt: &Attempt, sale: &Sale) -> Self {
        Self {
            id: attempt.order_id,
            sale_id: sale.id,
            member_id: attempt.member_id,
            status: OrderStatus::Queued,
            rejection: None,
            price_cents: sale.price_cents,
            pay_by: None,
            created_at: attempt.at,
            updated_at: attempt.at,
        }
    }

    /// The time to pay runs from `now`, so that a backlog does not eat into it.
    pub(crate) fn placed(attempt: &Attempt, sale: &Sale, now: Timestamp) -> Self {
        let pay_by = Some(now + Duration::from_secs(sale.pay_within_seconds.unsigned_abs()));
        Self { status: OrderStatus::PendingPayment, pay_by, updated_at: now, ..Self::queued(attempt, sale) }
    }

    pub(crate) fn rejected(attempt: &Attempt, sale: &Sale, refusal: Refusal, now: Timestamp) -> Self {
        let rejection = Some(refusal.into());
        Self { status: OrderStatus::Rejected, rejection, updated_at: now, ..Self::queued(attempt, sale) }
    }
}

/// `queued` and `rejected` occur only after a 202.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum OrderStatus {
    /// Never stored.
    Queued = 0,
    PendingPayment = 1,
    Paid = 2,
    Redeemed = 3,
    Cancelled = 4,
    Expired = 5,
    Refunded = 6,
    Rejected = 7,
}

impl OrderStatus {
    pub(crate) const STORED: [Self; 7] = [
        Self::PendingPayment,
        Self::Paid,
        Self::Redeemed,
        Self::Cancelled,
        Self::Expired,
        Self::Refunded,
        Self::Rejected,
    ];

    /// A live order holds a unit of stock, and counts against the limit of one for each member.
    pub(crate) fn is_live(self) -> bool {
        matches!(self, Self::PendingPayment | Self::Paid | Self::Redeemed)
    }
}

impl FromJson for OrderStatus {
    fn from_json(value: serde_json::Value) -> Result<Self, Invalid> {
        choice(value, "an order's status, such as pending_payment")
    }
}

/// A member's request for one unit. As JSON, it is an entry in a sale's stream.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub order_id: OrderId,
    pub sale_id: SaleId,
    pub member_id: MemberId,
    /// The sale's window is judged at this moment, however late the attempt is settled.
    pub at: Timestamp,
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
    AlreadyOrdered { order_id: OrderId },
    NotStarted,
    Ended,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::SoldOut => Self::conflict("sold_out", "the sale is sold out"),
            Refusal::NotStarted => Self::conflict("sale_not_started", "the sale has not started"),
            Refusal::Ended => Self::conflict("sale_ended", "the sale has ended"),
            Refusal::AlreadyOrdered { order_id } => Self::Conflict {
                code: "already_ordered",
                detail: "you already have an order in this sale",
                order_id: Some(order_id.get()),
            },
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
}

impl Rejection {
    pub(crate) const ALL: [Self; 4] =
        [Self::SoldOut, Self::AlreadyOrdered, Self::SaleNotStarted, Self::SaleEnded];
}

impl From<Refusal> for Rejection {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::SoldOut => Self::SoldOut,
            Refusal::AlreadyOrdered { .. } => Self::AlreadyOrdered,
            Refusal::NotStarted => Self::SaleNotStarted,
            Refusal::Ended => Self::SaleEnded,
        }
    }
}
