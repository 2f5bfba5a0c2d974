//! A sale, as it is stored and shown.

use std::time::Duration;

use jishi_kernel::input::Choice;
use jishi_kernel::{Cents, SaleId, ShopId, Timestamp};
use jishi_platform::db::{Columns, Table};
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

/// The terms of a sale. Orders do not change them, so they can be cached for long.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, Columns)]
pub struct Sale {
    pub id: SaleId,
    pub shop_id: ShopId,
    pub title: String,
    pub price_cents: Cents,
    /// How many vouchers there are in all.
    pub stock: i64,
    pub starts_at: Timestamp,
    pub ends_at: Timestamp,
    pub pay_within_seconds: i64,
    /// After so many cancelled or expired orders, a member cannot order in this sale again.
    // The default is for a copy in Redis that lacks the field.
    #[serde(default = "default_max_unpaid")]
    #[schema(required)]
    pub max_unpaid_per_member: i64,
    pub voucher_valid_from: Option<Timestamp>,
    pub voucher_valid_seconds: i64,
    #[column(name = "is_paused")]
    pub paused: bool,
    #[column(name = "is_queued")]
    pub queued: bool,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

pub(super) fn default_max_unpaid() -> i64 {
    3
}

impl Sale {
    /// The payment deadline of an order that is stored at `now`.
    pub(crate) fn pay_by(&self, now: Timestamp) -> Timestamp {
        now + Duration::from_secs(self.pay_within_seconds.unsigned_abs())
    }

    /// No order was accepted after this time, even if an edit moved the end into the past.
    pub(crate) fn latest_order_time(&self) -> Timestamp {
        self.ends_at.max(self.updated_at)
    }
}

/// The part of a sale that every order changes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Columns)]
pub struct Stock {
    #[column(name = "id")]
    pub sale_id: SaleId,
    pub remaining: i64,
    /// While this stays the same, so does the set of live orders.
    #[column(name = "stock_version")]
    pub version: i64,
}

impl Stock {
    pub fn next_version(self, remaining: i64) -> Self {
        Self { remaining, version: self.version + 1, ..self }
    }
}

#[derive(Table)]
#[table("sales_sale")]
pub struct SaleRow {
    #[column(flatten)]
    pub terms: Sale,
    pub remaining: i64,
    pub stock_version: i64,
    /// Whether Redis may hold a stream of its queued orders.
    pub has_stream: bool,
    /// If this is false, no member is barred by earlier orders, and a new order skips that check.
    pub has_barred_buyers: bool,
}

impl SaleRow {
    pub fn new(terms: Sale) -> Self {
        Self {
            remaining: terms.stock,
            stock_version: 1,
            has_stream: terms.queued,
            has_barred_buyers: false,
            terms,
        }
    }

    pub fn stock(&self) -> Stock {
        Stock { sale_id: self.terms.id, remaining: self.remaining, version: self.stock_version }
    }

    pub fn into_view(self, now: Timestamp) -> SaleView {
        SaleView::new(self.terms, self.remaining, now)
    }
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Sale)]
pub struct SaleView {
    #[serde(flatten)]
    #[schema(inline)]
    pub terms: Sale,
    /// Exact for an operator; on the public routes it may lag five seconds.
    pub remaining: i64,
    pub status: SaleStatus,
    /// Count down from this, not from the device's clock.
    pub server_time: Timestamp,
}

impl SaleView {
    pub(super) fn new(terms: Sale, remaining: i64, now: Timestamp) -> Self {
        let status = if now >= terms.ends_at {
            SaleStatus::Ended
        } else if terms.paused {
            SaleStatus::Paused
        } else if now < terms.starts_at {
            SaleStatus::Upcoming
        } else {
            SaleStatus::Running
        };
        Self { terms, remaining, status, server_time: now }
    }
}

/// A sale that is sold out is still `running`: units may come back.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, Choice, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum SaleStatus {
    Upcoming,
    Running,
    Paused,
    Ended,
}

#[cfg(test)]
impl Sale {
    /// A sale that is open from 10 ms to 90 ms.
    pub(crate) fn example(stock: i64) -> Self {
        use jishi_kernel::Id;
        Self {
            id: Id::new(1),
            shop_id: Id::new(1),
            title: "voucher".into(),
            price_cents: Cents(990),
            stock,
            starts_at: Timestamp::from_millis(10),
            ends_at: Timestamp::from_millis(90),
            pay_within_seconds: 900,
            max_unpaid_per_member: 3,
            voucher_valid_from: None,
            voucher_valid_seconds: 3600,
            paused: false,
            queued: true,
            version: 1,
            created_at: Timestamp::from_millis(0),
            updated_at: Timestamp::from_millis(0),
        }
    }
}
