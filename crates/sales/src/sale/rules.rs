//! What the terms of a sale may be.

use std::ops::RangeInclusive;

use jishi_kernel::input::Invalid;
use jishi_kernel::{Error, Result, ShopId, Timestamp};
use jishi_platform::db::Transaction;

use crate::shop::{self, Shop};

const DAY_SECONDS: i64 = 24 * 3600;

pub const TITLE_CHARS: usize = 128;
pub const STOCK: RangeInclusive<i64> = 1..=100_000_000;
pub const PAY_WITHIN_SECONDS: RangeInclusive<i64> = 1..=30 * DAY_SECONDS;
pub const VOUCHER_VALID_SECONDS: RangeInclusive<i64> = 1..=3650 * DAY_SECONDS;
pub const DEFAULT_PAY_WITHIN_SECONDS: i64 = 900;
pub const DEFAULT_VOUCHER_VALID_SECONDS: i64 = 30 * DAY_SECONDS;

pub fn end(starts_at: Option<Timestamp>, ends_at: Timestamp) -> Result<Timestamp, Invalid> {
    match Some(ends_at) > starts_at {
        true => Ok(ends_at),
        false => Err(Invalid::new("before_start", "must be after starts_at")),
    }
}

/// Leaves room for the longest validity before the calendar ends.
pub fn voucher_start(time: Timestamp) -> Result<Timestamp, Invalid> {
    const YEAR_9000: Timestamp = Timestamp::from_millis(221_845_392_000_000);
    (time < YEAR_9000)
        .then_some(time)
        .ok_or_else(|| Invalid::new("out_of_range", "must be before the year 9000"))
}

/// The shop cannot be hidden until the transaction ends. Shops are locked before sales.
pub async fn hold_shop(transaction: &mut Transaction, id: ShopId) -> Result<Shop> {
    let shop = transaction.one(shop::store::select(&[id]).for_update()).await?;
    shop.ok_or_else(|| Error::invalid("shop_id", Invalid::new("not_found", "names no shop")))
}

pub fn refuse_if_hidden(shop: &Shop, is_paused: bool) -> Result<()> {
    match shop.is_hidden() && !is_paused {
        true => Err(Error::conflict("shop_hidden", "the sales of a hidden shop must be paused")),
        false => Ok(()),
    }
}
