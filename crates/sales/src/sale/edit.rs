//! Changing a sale's terms. Orders that exist keep those under which they were placed.

use jishi_kernel::input::{Edit, Field, Invalid, Problems, Unknown, within};
use jishi_kernel::{
    Actor, Cents, Clock, Error, Permission, Precondition, Result, SaleId, ShopId, Timestamp, text,
};
use jishi_platform::Write;
use jishi_platform::audit::{Audit, difference};
use jishi_platform::cache::Invalidation;
use jishi_platform::db::retrying;
use jishi_platform::outbox::NewEvent;
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{Sale, SaleView, Stock, Stocked, rules, store};
use crate::{Sales, limits};

#[derive(Clone, Debug, Deserialize, ToSchema)]
pub struct SalePatch {
    #[serde(default)]
    #[schema(value_type = Option<String>, nullable = false, min_length = 1, max_length = 128)]
    title: Field<String>,
    #[serde(default)]
    #[schema(value_type = Option<Cents>, nullable = false)]
    price_cents: Field<Cents>,
    /// The new total, so that a repeated request adds nothing more. At least what is sold.
    #[serde(default)]
    #[schema(value_type = Option<i64>, nullable = false, minimum = 1, maximum = 100_000_000)]
    stock: Field<i64>,
    /// Only before the start.
    #[serde(default)]
    #[schema(value_type = Option<Timestamp>, nullable = false)]
    starts_at: Field<Timestamp>,
    #[serde(default)]
    #[schema(value_type = Option<Timestamp>, nullable = false)]
    ends_at: Field<Timestamp>,
    #[serde(default)]
    #[schema(value_type = Option<i64>, nullable = false, minimum = 1, maximum = 2_592_000)]
    pay_within_seconds: Field<i64>,
    /// Orders that are cancelled or expired already count too.
    #[serde(default)]
    #[schema(value_type = Option<i64>, nullable = false, minimum = 1, maximum = 1_000_000)]
    max_unpaid_per_member: Field<i64>,
    #[serde(default)]
    #[schema(value_type = Option<Timestamp>)]
    voucher_valid_from: Field<Timestamp>,
    #[serde(default)]
    #[schema(value_type = Option<i64>, nullable = false, minimum = 1, maximum = 315_360_000)]
    voucher_valid_seconds: Field<i64>,
    #[serde(default)]
    #[schema(value_type = Option<bool>, nullable = false)]
    paused: Field<bool>,
    /// Only before the start.
    #[serde(default)]
    #[schema(value_type = Option<bool>, nullable = false)]
    queued: Field<bool>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

fn fixed_once<T: PartialEq>(has_started: bool, old: T) -> impl FnOnce(T) -> Result<T, Invalid> {
    move |new| match has_started && new != old {
        true => Err(Invalid::new("already_started", "cannot change once the sale has started")),
        false => Ok(new),
    }
}

impl SalePatch {
    fn merge(self, Stocked { terms: old, stock, .. }: &Stocked, now: Timestamp) -> Result<Sale> {
        let (mut problems, has_started) = (Problems::new(&self.unknown), now >= old.starts_at);
        let sold = old.stock - stock.remaining;
        let covers_orders = |stock| match within(rules::STOCK)(stock)? >= sold {
            true => Ok(stock),
            false => Err(Invalid::new("below_sold", format!("must be at least the {sold} that are sold"))),
        };
        let title = problems.replacement_with("title", self.title, text::line(rules::TITLE_CHARS));
        let starts_at =
            problems.replacement_with("starts_at", self.starts_at, fixed_once(has_started, old.starts_at));
        let pay_within = problems.replacement_with(
            "pay_within_seconds",
            self.pay_within_seconds,
            within(rules::PAY_WITHIN_SECONDS),
        );
        let valid_from = problems.merge_with(
            "voucher_valid_from",
            self.voucher_valid_from,
            &old.voucher_valid_from,
            rules::voucher_start,
        );
        let valid_for = problems.replacement_with(
            "voucher_valid_seconds",
            self.voucher_valid_seconds,
            within(rules::VOUCHER_VALID_SECONDS),
        );
        let max_unpaid = problems.replacement_with(
            "max_unpaid_per_member",
            self.max_unpaid_per_member,
            within(limits::MAX_UNPAID),
        );
        let queued = problems.replacement_with("queued", self.queued, fixed_once(has_started, old.queued));
        let new = Sale {
            title: title.unwrap_or_else(|| old.title.clone()),
            price_cents: problems
                .replacement_with("price_cents", self.price_cents, Ok)
                .unwrap_or(old.price_cents),
            stock: problems.replacement_with("stock", self.stock, covers_orders).unwrap_or(old.stock),
            starts_at: starts_at.unwrap_or(old.starts_at),
            ends_at: problems.replacement_with("ends_at", self.ends_at, Ok).unwrap_or(old.ends_at),
            pay_within_seconds: pay_within.unwrap_or(old.pay_within_seconds),
            max_unpaid_per_member: max_unpaid.unwrap_or(old.max_unpaid_per_member),
            voucher_valid_from: valid_from,
            voucher_valid_seconds: valid_for.unwrap_or(old.voucher_valid_seconds),
            paused: problems.replacement_with("paused", self.paused, Ok).unwrap_or(old.paused),
            queued: queued.unwrap_or(old.queued),
            ..*old
        };
        problems.check("ends_at", rules::end(Some(new.starts_at), new.ends_at));
        problems.finish().map(|()| new)
    }
}

impl Sales {
    pub async fn edit_sale(
        &self,
        actor: &Actor,
        id: SaleId,
        expected: Precondition,
        edit: Edit<SalePatch>,
    ) -> Result<SaleView> {
        actor.caller.require(Permission::ManageSales)?;
        let ((reason, patch), clock) = (edit.check()?, &self.platform.clock);
        let shop_id = self.sale(id).await?.shop_id;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let shop = rules::hold_shop(&mut write, shop_id).await?;
            let old = store::lock_one(&mut write, id).await?;
            expected.check(old.terms.version)?;
            let new = patch.clone().merge(&old, clock.now())?;
            if new == old.terms {
                return Ok(SaleView::of(old, clock.now()));
            }
            rules::refuse_if_hidden(&shop, new.paused || new.ends_at <= clock.now())?;
            if new.stock < old.terms.stock && self.gate.may_have_promised(&old.terms).await? {
                let advice = "can fall only while this queued sale is paused and all its orders are stored";
                return Err(Error::invalid("stock", Invalid::new("orders_under_way", advice)));
            }
            let remaining = old.stock.remaining + new.stock - old.terms.stock;
            let (terms, stock) = save(&mut write, &old, new, remaining, actor, &reason, clock).await?;
            write.commit().await.map(|()| SaleView::new(stock.remaining, terms, clock.now()))
        })
        .await
    }
}

/// Those that have not ended. The shop must be locked.
pub async fn pause_all_of(
    write: &mut Write,
    shop_id: ShopId,
    actor: &Actor,
    reason: &str,
    clock: &Clock,
) -> Result<()> {
    for old in write.all::<Stocked>(store::select_selling(shop_id, clock.now()).for_update()).await? {
        save(
            write,
            &old,
            Sale { paused: true, ..old.terms.clone() },
            old.stock.remaining,
            actor,
            reason,
            clock,
        )
        .await?;
    }
    Ok(())
}

/// The new version has the gate built anew, and the new stock drops the sold-out flags.
pub async fn save(
    write: &mut Write,
    old: &Stocked,
    new: Sale,
    remaining: i64,
    actor: &Actor,
    reason: &str,
    clock: &Clock,
) -> Result<(Sale, Stock)> {
    let (before, after) = difference(&old.terms, &new);
    let new = Sale { version: new.version + 1, updated_at: clock.now_after(new.updated_at), ..new };
    let stock = old.stock.becoming(remaining);
    store::update(write, &new, stock, old.has_stream || new.queued).await?;
    if new.max_unpaid_per_member < old.terms.max_unpaid_per_member {
        store::note_barred_buyers(write, &[new.id]).await?;
    }
    let (subject, fields) = (format!("sales/{}", new.id), Vec::from_iter(after.keys()));
    let data = json!({"sale_id": new.id, "shop_id": new.shop_id, "version": new.version, "fields": fields});
    let event = NewEvent::new("jishi.sale.changed", subject.clone(), new.updated_at, data);
    write.emit(event.invalidating(Invalidation::of(&new)).invalidating(Invalidation::of(&stock)));
    let (reason, before, after) = (Some(reason.to_owned()), before.into(), after.into());
    write.audit(Audit { reason, before, after, ..Audit::new(actor, "sale.changed", subject) });
    Ok((new, stock))
}
