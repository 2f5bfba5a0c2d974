use jishi_kernel::{Cents, MemberId, OrderId, PaymentId, SaleId, ShopId};
use serde::{Deserialize, Serialize};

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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OrderStatus {
    PendingPayment,
    Paid,
    Redeemed,
    Cancelled,
    Expired,
    Refunded,
    Rejected,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OwedBecause {
    TooLate,
    AlreadyPaid,
    WrongAmount,
    Refunded,
}
