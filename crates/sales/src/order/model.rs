use std::time::Duration;

use jishi_kernel::input::{FromJson, Invalid, choice};
use jishi_kernel::{Caller, Cents, MemberId, OrderId, Permission, SaleId, ShopId, Timestamp};
use jishi_platform::outbox::NewEvent;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::attempt::{Attempt, Refusal, Rejection, Way};
use super::voucher;
use crate::sale::Sale;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Order {
    pub id: OrderId,
    pub sale_id: SaleId,
    pub shop_id: ShopId,
    /// The sale's, when it was ordered.
    pub title: String,
    pub member_id: MemberId,
    pub status: OrderStatus,
    /// Why, if the status is `rejected`.
    pub rejection: Option<Rejection>,
    pub price_cents: Cents,
    /// The deadline, while payment is pending.
    pub pay_by: Option<Timestamp>,
    /// Once it is paid. Shown to its member, to operators and to the payment service.
    #[schema(example = "7K3M9QWX2HVB5RTD")]
    pub voucher_code: Option<String>,
    pub paid_at: Option<Timestamp>,
    /// The first moment to redeem the voucher.
    pub valid_from: Option<Timestamp>,
    /// The first moment too late.
    pub valid_until: Option<Timestamp>,
    pub created_at: Timestamp,
    /// When the status last changed.
    pub updated_at: Timestamp,
    #[serde(skip)]
    pub(crate) edition: Edition,
    #[serde(skip)]
    pub(crate) key_digest: Option<i64>,
}

/// The version of the sale that was ordered, with its terms for the voucher.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Edition {
    pub version: i64,
    pub voucher_valid_from: Option<Timestamp>,
    pub voucher_valid_seconds: i64,
}

impl Order {
    /// Accepted by the gate, and not yet decided.
    pub(crate) fn queued(attempt: &Attempt, sale: &Sale) -> Self {
        let &Sale { version, voucher_valid_from, voucher_valid_seconds, .. } = sale;
        Self {
            edition: Edition { version, voucher_valid_from, voucher_valid_seconds },
            key_digest: attempt.key_digest,
            id: attempt.order_id,
            sale_id: sale.id,
            shop_id: sale.shop_id,
            title: sale.title.clone(),
            member_id: attempt.member_id,
            status: OrderStatus::Queued,
            rejection: None,
            price_cents: if attempt.way == Way::Queued { attempt.price_cents } else { sale.price_cents },
            pay_by: None,
            voucher_code: None,
            paid_at: None,
            valid_from: None,
            valid_until: None,
            created_at: attempt.at,
            updated_at: attempt.at,
        }
    }

    /// The time to pay runs from `now`, so that a backlog does not eat into it.
    pub(crate) fn placed(attempt: &Attempt, sale: &Sale, now: Timestamp) -> Self {
        let order = Self { updated_at: now, ..Self::queued(attempt, sale) };
        if order.price_cents == Cents(0) {
            return Self { status: OrderStatus::Paid, ..order }.with_voucher();
        }
        Self { status: OrderStatus::PendingPayment, pay_by: Some(sale.deadline_from(now)), ..order }
    }

    pub(crate) fn rejected(attempt: &Attempt, sale: &Sale, refusal: Refusal, now: Timestamp) -> Self {
        let rejection = Rejection::of(refusal);
        Self { status: OrderStatus::Rejected, rejection, updated_at: now, ..Self::queued(attempt, sale) }
    }

    /// For an order that has just been paid.
    pub(crate) fn with_voucher(self) -> Self {
        let valid_from = self.edition.voucher_valid_from.unwrap_or(self.updated_at).max(self.updated_at);
        Self {
            voucher_code: Some(voucher::new_code()),
            paid_at: Some(self.updated_at),
            valid_from: Some(valid_from),
            valid_until: Some(
                valid_from + Duration::from_secs(self.edition.voucher_valid_seconds.unsigned_abs()),
            ),
            ..self
        }
    }

    /// Without its code, unless that is of use and the caller may have it.
    pub(crate) fn shown_to(mut self, caller: &Caller) -> Self {
        let may_see = caller.is(self.member_id) || caller.may(Permission::ReadVoucherCodes);
        self.voucher_code.take_if(|_| !may_see || !self.status.is_live());
        self
    }

    pub(crate) fn event(&self, kind: &'static str) -> NewEvent {
        let Self { id, sale_id, shop_id, member_id, status, price_cents, .. } = self;
        let data = json!({
            "order_id": id, "sale_id": sale_id, "shop_id": shop_id, "member_id": member_id, "status": status,
            "price_cents": price_cents,
        });
        NewEvent::new(kind, format!("orders/{id}"), self.updated_at, data)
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
    pub(crate) const LIVE: [Self; 3] = [Self::PendingPayment, Self::Paid, Self::Redeemed];

    /// These count against `max_unpaid_per_member`.
    pub(crate) const UNPAID: [Self; 2] = [Self::Cancelled, Self::Expired];

    /// Of the event that says that an order got this status.
    pub(crate) fn event_type(self) -> &'static str {
        match self {
            Self::Queued | Self::PendingPayment => "jishi.order.created",
            Self::Paid => "jishi.order.paid",
            Self::Redeemed => "jishi.order.redeemed",
            Self::Cancelled => "jishi.order.cancelled",
            Self::Expired => "jishi.order.expired",
            Self::Refunded => "jishi.order.refunded",
            Self::Rejected => "jishi.order.rejected",
        }
    }

    pub(crate) fn is_live(self) -> bool {
        Self::LIVE.contains(&self)
    }
}

impl FromJson for OrderStatus {
    fn from_json(value: serde_json::Value) -> Result<Self, Invalid> {
        choice(value, "an order's status, such as pending_payment")
    }
}
