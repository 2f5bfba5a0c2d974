//! An order, as it is shown.

use std::time::Duration;

use jishi_events::{
    Event, OrderCancelled, OrderCreated, OrderData, OrderExpired, OrderPaid, OrderRedeemed, OrderRefunded,
    OrderRejected, OrderStatus,
};
use jishi_kernel::{Caller, Cents, MemberId, OrderId, Permission, SaleId, ShopId, Timestamp};
use jishi_platform::db::Columns;
use jishi_platform::outbox::NewEvent;
use serde::Serialize;
use utoipa::ToSchema;

use super::attempt::{OrderAttempt, OrderPath, OrderRefusal, Rejection};
use super::voucher;
use crate::sale::model::Sale;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema, Columns)]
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
    #[column(flatten)]
    pub(crate) snapshot: SaleSnapshot,
    #[serde(skip)]
    pub(crate) key_digest: Option<i64>,
}

/// The version of the sale that was ordered, with its terms for the voucher.
#[derive(Clone, Copy, Debug, PartialEq, Columns)]
pub(crate) struct SaleSnapshot {
    pub sale_version: i64,
    pub voucher_valid_from: Option<Timestamp>,
    pub voucher_valid_seconds: i64,
}

impl Order {
    /// An order that the gate has accepted, and that is not yet stored.
    pub(crate) fn queued(attempt: &OrderAttempt, sale: &Sale) -> Self {
        Self {
            snapshot: SaleSnapshot {
                sale_version: sale.version,
                voucher_valid_from: sale.voucher_valid_from,
                voucher_valid_seconds: sale.voucher_valid_seconds,
            },
            key_digest: attempt.key_digest,
            id: attempt.order_id,
            sale_id: sale.id,
            shop_id: sale.shop_id,
            title: sale.title.clone(),
            member_id: attempt.member_id,
            status: OrderStatus::Queued,
            rejection: None,
            price_cents: if attempt.path == OrderPath::Queued {
                attempt.price_cents
            } else {
                sale.price_cents
            },
            pay_by: None,
            voucher_code: None,
            paid_at: None,
            valid_from: None,
            valid_until: None,
            created_at: attempt.at,
            updated_at: attempt.at,
        }
    }

    /// The time to pay runs from `now`, so that a backlog does not shorten it.
    pub(crate) fn placed(attempt: &OrderAttempt, sale: &Sale, now: Timestamp) -> Self {
        let order = Self { updated_at: now, ..Self::queued(attempt, sale) };
        if order.price_cents == Cents(0) {
            return Self { status: OrderStatus::Paid, ..order }.with_voucher();
        }
        Self { status: OrderStatus::PendingPayment, pay_by: Some(sale.pay_by(now)), ..order }
    }

    pub(crate) fn rejected(
        attempt: &OrderAttempt,
        sale: &Sale,
        refusal: OrderRefusal,
        now: Timestamp,
    ) -> Self {
        let rejection = Rejection::of(refusal);
        Self { status: OrderStatus::Rejected, rejection, updated_at: now, ..Self::queued(attempt, sale) }
    }

    /// Issues the voucher of an order that has just been paid.
    pub(crate) fn with_voucher(self) -> Self {
        let valid_from = self.snapshot.voucher_valid_from.unwrap_or(self.updated_at).max(self.updated_at);
        Self {
            voucher_code: Some(voucher::new_code()),
            paid_at: Some(self.updated_at),
            valid_from: Some(valid_from),
            valid_until: Some(
                valid_from + Duration::from_secs(self.snapshot.voucher_valid_seconds.unsigned_abs()),
            ),
            ..self
        }
    }

    /// Hides the voucher's code, unless the order is live and the caller may see codes.
    pub(crate) fn shown_to(mut self, caller: &Caller) -> Self {
        let may_see = caller.is(self.member_id) || caller.may(Permission::ReadVoucherCodes);
        self.voucher_code.take_if(|_| !may_see || !self.status.is_live());
        self
    }

    /// The event which says that the order got its present status.
    pub(crate) fn status_event(&self) -> NewEvent {
        let data = self.event_data();
        let time = self.updated_at;
        match self.status {
            OrderStatus::Queued | OrderStatus::PendingPayment => OrderCreated(data).at(time),
            OrderStatus::Paid => OrderPaid(data).at(time),
            OrderStatus::Redeemed => OrderRedeemed(data).at(time),
            OrderStatus::Cancelled => OrderCancelled(data).at(time),
            OrderStatus::Expired => OrderExpired(data).at(time),
            OrderStatus::Refunded => OrderRefunded(data).at(time),
            OrderStatus::Rejected => OrderRejected(data).at(time),
        }
    }

    pub(crate) fn event_data(&self) -> OrderData {
        let &Self { id, sale_id, shop_id, member_id, status, price_cents, .. } = self;
        OrderData { order_id: id, sale_id, shop_id, member_id, status, price_cents }
    }
}
