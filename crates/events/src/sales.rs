use jishi_kernel::input::Choice;
use jishi_kernel::{Cents, MemberId, OrderId, PaymentId, SaleId, ShopId};
use jishi_platform::db::Column;
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};
use utoipa::ToSchema;

use crate::declare::{event_data, events};

events! {
    /// A shop was created.
    #[event("jishi.shop.created")]
    struct ShopCreated(ShopData);

    /// A shop was changed.
    #[event("jishi.shop.changed")]
    struct ShopChanged(ShopData);

    /// A sale was created.
    #[event("jishi.sale.created", subject = "sales/{sale_id}")]
    struct SaleCreated {
        sale_id: SaleId,
        shop_id: ShopId,
        version: i64,
    }

    /// A sale was changed.
    #[event("jishi.sale.changed", subject = "sales/{sale_id}")]
    struct SaleChanged {
        sale_id: SaleId,
        shop_id: ShopId,
        version: i64,
        /// The names of the fields that changed.
        fields: Vec<String>,
    }

    /// An order was placed. For a free voucher, `jishi.order.paid` follows at once.
    #[event("jishi.order.created")]
    struct OrderCreated(OrderData);

    /// An order that was answered with 202 was refused.
    #[event("jishi.order.rejected")]
    struct OrderRejected(OrderData);

    /// An order was paid, and has its voucher.
    #[event("jishi.order.paid")]
    struct OrderPaid(OrderData);

    /// An order was cancelled before it was paid.
    #[event("jishi.order.cancelled")]
    struct OrderCancelled(OrderData);

    /// An order was not paid in time.
    #[event("jishi.order.expired")]
    struct OrderExpired(OrderData);

    /// A paid order was refunded.
    #[event("jishi.order.refunded")]
    struct OrderRefunded(OrderData);

    /// An order's voucher was used.
    #[event("jishi.order.redeemed")]
    struct OrderRedeemed(OrderData);

    /// A payment must be paid back to the member.
    #[event("jishi.payment.owed_back")]
    struct PaymentOwedBack(PaymentData);

    /// A payment was paid back.
    #[event("jishi.payment.returned")]
    struct PaymentReturned(PaymentData);
}

event_data! {
    struct ShopData, subject = "shops/{shop_id}" {
        shop_id: ShopId,
        version: i64,
        /// The names of the fields that changed.
        fields: Vec<String>,
    }
}

event_data! {
    struct OrderData, subject = "orders/{order_id}" {
        order_id: OrderId,
        sale_id: SaleId,
        shop_id: ShopId,
        member_id: MemberId,
        status: OrderStatus,
        price_cents: Cents,
    }
}

event_data! {
    struct PaymentData, subject = "payments/{payment_id}" {
        payment_id: PaymentId,
        order_id: OrderId,
        reference: String,
        amount_cents: Cents,
        owed_because: Option<OwedBecause>,
    }
}

/// `queued` and `rejected` occur only after a 202.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    Choice,
    Column,
    Display,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum OrderStatus {
    /// Never stored, and never in an event.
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
    /// A live order holds a unit of stock, and counts against the limit of one for each member.
    pub const LIVE: [Self; 3] = [Self::PendingPayment, Self::Paid, Self::Redeemed];

    /// These count against `max_unpaid_per_member`.
    pub const UNPAID: [Self; 2] = [Self::Cancelled, Self::Expired];

    pub fn is_live(self) -> bool {
        Self::LIVE.contains(&self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, Column)]
#[serde(rename_all = "snake_case")]
pub enum OwedBecause {
    TooLate = 1,
    AlreadyPaid = 2,
    WrongAmount = 3,
    Refunded = 4,
}
