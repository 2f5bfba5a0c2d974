//! What the terms of a sale may be, when it is created and when it is edited.

use jishi_kernel::input::{Field, Int, Invalid, Line, Problems, Request, Required, Unknown};
use jishi_kernel::{Cents, Result, SaleId, ShopId, Timestamp};

use super::model::{Sale, SaleRow, default_max_unpaid};
use crate::errors;

const DAY_SECONDS: i64 = 24 * 3600;
const DEFAULT_PAY_WITHIN_SECONDS: i64 = 900;
const DEFAULT_VOUCHER_VALID_SECONDS: i64 = 30 * DAY_SECONDS;

type Title = Line<128>;
type TotalStock = Int<1, 100_000_000>;
type PayWithinSeconds = Int<1, { 30 * DAY_SECONDS }>;
type MaxUnpaid = Int<1, 1_000_000>;
type VoucherValidSeconds = Int<1, { 3650 * DAY_SECONDS }>;

#[derive(Debug, Request)]
pub struct NewSale {
    shop_id: Required<ShopId>,
    #[request(example = "100 元代金券")]
    title: Required<Title>,
    price_cents: Required<Cents>,
    #[request(example = 100)]
    stock: Required<TotalStock>,
    starts_at: Required<Timestamp>,
    /// The first moment at which it is too late to order.
    ends_at: Required<Timestamp>,
    #[request(default = DEFAULT_PAY_WITHIN_SECONDS)]
    pay_within_seconds: Field<PayWithinSeconds>,
    /// After so many cancelled or expired orders, a member cannot order in this sale again.
    #[request(default = default_max_unpaid())]
    max_unpaid_per_member: Field<MaxUnpaid>,
    /// A voucher is valid from its payment, or from this time if that is later.
    voucher_valid_from: Field<Timestamp>,
    #[request(default = DEFAULT_VOUCHER_VALID_SECONDS)]
    voucher_valid_seconds: Field<VoucherValidSeconds>,
    #[request(default = false)]
    paused: Field<bool>,
    /// Orders pass a gate in Redis and are answered 202, before they are stored.
    #[request(default = false)]
    queued: Field<bool>,
    unknown: Unknown,
}

impl NewSale {
    pub(super) fn check(self, id: SaleId, now: Timestamp) -> Result<Sale> {
        let mut problems = Problems::new(&self.unknown);
        let shop_id = problems.required("shop_id", self.shop_id);
        let title = problems.required("title", self.title);
        let price_cents = problems.required("price_cents", self.price_cents);
        let stock = problems.required("stock", self.stock);
        let starts_at = problems.required("starts_at", self.starts_at);
        let ends_at =
            problems.required_with("ends_at", self.ends_at, |ends_at| check_end(starts_at, ends_at));
        let pay_within = problems.optional("pay_within_seconds", self.pay_within_seconds);
        let valid_from =
            problems.optional_with("voucher_valid_from", self.voucher_valid_from, check_voucher_start);
        let valid_for = problems.optional("voucher_valid_seconds", self.voucher_valid_seconds);
        let max_unpaid = problems.optional("max_unpaid_per_member", self.max_unpaid_per_member);
        let paused = problems.optional("paused", self.paused);
        let queued = problems.optional("queued", self.queued);
        problems.finish_with(|| {
            Some(Sale {
                id,
                shop_id: shop_id?,
                title: title?,
                price_cents: price_cents?,
                stock: stock?,
                starts_at: starts_at?,
                ends_at: ends_at?,
                pay_within_seconds: pay_within.unwrap_or(DEFAULT_PAY_WITHIN_SECONDS),
                max_unpaid_per_member: max_unpaid.unwrap_or_else(default_max_unpaid),
                voucher_valid_from: valid_from,
                voucher_valid_seconds: valid_for.unwrap_or(DEFAULT_VOUCHER_VALID_SECONDS),
                paused: paused.unwrap_or(false),
                queued: queued.unwrap_or(false),
                version: 1,
                created_at: now,
                updated_at: now,
            })
        })
    }
}

#[derive(Clone, Debug, Request)]
pub struct SalePatch {
    #[request(not_null)]
    title: Field<Title>,
    #[request(not_null)]
    price_cents: Field<Cents>,
    /// The new total, so that a repeated request adds nothing more. At least what is sold.
    #[request(not_null)]
    stock: Field<TotalStock>,
    /// Only before the start.
    #[request(not_null)]
    starts_at: Field<Timestamp>,
    #[request(not_null)]
    ends_at: Field<Timestamp>,
    #[request(not_null)]
    pay_within_seconds: Field<PayWithinSeconds>,
    /// Orders that are cancelled or expired already count too.
    #[request(not_null)]
    max_unpaid_per_member: Field<MaxUnpaid>,
    voucher_valid_from: Field<Timestamp>,
    #[request(not_null)]
    voucher_valid_seconds: Field<VoucherValidSeconds>,
    #[request(not_null)]
    paused: Field<bool>,
    /// Only before the start.
    #[request(not_null)]
    queued: Field<bool>,
    unknown: Unknown,
}

impl SalePatch {
    pub(super) fn merge(self, stored: &SaleRow, now: Timestamp) -> Result<Sale> {
        let old = &stored.terms;
        let has_started = now >= old.starts_at;
        let sold = old.stock - stored.remaining;
        let covers_sold = |stock: i64| if stock >= sold { Ok(stock) } else { Err(errors::below_sold(sold)) };

        let mut problems = Problems::new(&self.unknown);
        let title = problems.replacement("title", self.title);
        let starts_at =
            problems.replacement_with("starts_at", self.starts_at, unchanged_if(has_started, old.starts_at));
        let pay_within = problems.replacement("pay_within_seconds", self.pay_within_seconds);
        let valid_from = problems.merge_with(
            "voucher_valid_from",
            self.voucher_valid_from,
            &old.voucher_valid_from,
            check_voucher_start,
        );
        let valid_for = problems.replacement("voucher_valid_seconds", self.voucher_valid_seconds);
        let max_unpaid = problems.replacement("max_unpaid_per_member", self.max_unpaid_per_member);
        let queued = problems.replacement_with("queued", self.queued, unchanged_if(has_started, old.queued));
        let new = Sale {
            title: title.unwrap_or_else(|| old.title.clone()),
            price_cents: problems.replacement("price_cents", self.price_cents).unwrap_or(old.price_cents),
            stock: problems.replacement_with("stock", self.stock, covers_sold).unwrap_or(old.stock),
            starts_at: starts_at.unwrap_or(old.starts_at),
            ends_at: problems.replacement("ends_at", self.ends_at).unwrap_or(old.ends_at),
            pay_within_seconds: pay_within.unwrap_or(old.pay_within_seconds),
            max_unpaid_per_member: max_unpaid.unwrap_or(old.max_unpaid_per_member),
            voucher_valid_from: valid_from,
            voucher_valid_seconds: valid_for.unwrap_or(old.voucher_valid_seconds),
            paused: problems.replacement("paused", self.paused).unwrap_or(old.paused),
            queued: queued.unwrap_or(old.queued),
            ..*old
        };
        problems.check("ends_at", check_end(Some(new.starts_at), new.ends_at));
        problems.finish().map(|()| new)
    }
}

/// The rule for a field that cannot change once the sale has started.
fn unchanged_if<T: PartialEq>(has_started: bool, old: T) -> impl FnOnce(T) -> Result<T, Invalid> {
    move |new| if has_started && new != old { Err(errors::already_started()) } else { Ok(new) }
}

fn check_end(starts_at: Option<Timestamp>, ends_at: Timestamp) -> Result<Timestamp, Invalid> {
    if Some(ends_at) > starts_at { Ok(ends_at) } else { Err(errors::before_start()) }
}

/// Leaves room for the longest validity before the year 9999, where a `Timestamp` ends.
fn check_voucher_start(time: Timestamp) -> Result<Timestamp, Invalid> {
    const YEAR_9000: Timestamp = Timestamp::from_millis(221_845_392_000_000);
    if time < YEAR_9000 { Ok(time) } else { Err(errors::not_before_year(9000)) }
}
