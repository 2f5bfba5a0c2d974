//! Flash sales: their terms, and what remains of their stock.

mod create;
mod edit;
mod read;
mod rules;
mod sell_through;
pub(crate) mod store;
mod warming;

use std::time::Duration;

use jishi_kernel::{Cents, SaleId, ShopId, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::create::NewSale;
pub use self::edit::SalePatch;
pub(crate) use self::edit::{pause_all_of, save as save_edit};
pub use self::read::{SaleQuery, SaleStatus, SaleView};
pub(crate) use self::sell_through::Curve;
pub(crate) use self::warming::keep_warm;

/// The terms of a sale. Orders do not change them, so they can be cached for long.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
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
    #[serde(default = "crate::limits::default_max_unpaid")]
    #[schema(required)]
    pub max_unpaid_per_member: i64,
    pub voucher_valid_from: Option<Timestamp>,
    pub voucher_valid_seconds: i64,
    pub paused: bool,
    pub queued: bool,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl Sale {
    pub(crate) fn deadline_from(&self, now: Timestamp) -> Timestamp {
        now + Duration::from_secs(self.pay_within_seconds.unsigned_abs())
    }

    /// No order was accepted after this, even if an edit moved the end into the past.
    pub(crate) fn last_chance(&self) -> Timestamp {
        self.ends_at.max(self.updated_at)
    }
}

/// The part of a sale that every order changes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stock {
    pub sale_id: SaleId,
    pub remaining: i64,
    /// While this stays the same, so does the set of live orders.
    pub version: i64,
}

impl Stock {
    pub(crate) fn becoming(self, remaining: i64) -> Self {
        Self { remaining, version: self.version + 1, ..self }
    }
}

/// A sale as it is stored.
pub struct Stocked {
    pub terms: Sale,
    pub stock: Stock,
    pub has_stream: bool,
    /// If not, no one is kept from ordering by earlier orders, and no order needs to check.
    pub has_barred_buyers: bool,
}

#[cfg(test)]
impl Sale {
    /// Open from 10 ms to 90 ms.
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
