//! Creating a sale and changing its terms. An order keeps the terms under which it was placed.

use jishi_events::{Event, SaleChanged, SaleCreated};
use jishi_kernel::input::Edit;
use jishi_kernel::{Actor, Clock, Error, Id, Permission, Precondition, Result, SaleId, ShopId, boxed};
use jishi_platform::Write;
use jishi_platform::audit::{Audit, difference};
use jishi_platform::cache::Invalidation;
use jishi_platform::db::{Reader, retrying};
use jishi_platform::idempotency::Idempotency;
use serde_json::json;

use super::model::{Sale, SaleRow, SaleView};
use super::offer::Offer;
use super::open_lists::Period;
use super::request::{NewSale, SalePatch};
use super::{content, store};
use crate::shop::model::Shop;
use crate::{Sales, errors, images, shop};

#[boxed]
impl Sales {
    pub async fn create_sale(&self, actor: &Actor, key: &Idempotency, new: NewSale) -> Result<SaleView> {
        actor.caller.require(Permission::ManageSales)?;
        let create = async {
            let offer = new.check(self.platform.ids.next()?, self.platform.clock.now())?;
            let shop = retrying(|| self.store_new_sale(actor, key, &offer)).await?;
            let remaining = offer.terms.stock;
            Ok(self.view(offer, Some(&shop), remaining))
        };
        key.once(create, |created| self.read_sale_exactly(&actor.caller, created.id())).await
    }

    async fn store_new_sale(&self, actor: &Actor, key: &Idempotency, offer: &Offer) -> Result<Shop> {
        let sale = &offer.terms;
        let mut write = self.platform.write().await?;
        key.record(&mut write, sale.id.get()).await?;
        let shop = lock_shop(&mut write, sale.shop_id).await?;
        if shop.is_hidden() && !sale.paused {
            return Err(errors::shop_hidden());
        }
        images::require_kept_uploads(&mut write, &offer.content.images).await?;
        store::insert(&mut write, &SaleRow::new(sale.clone()), &offer.content).await?;
        let event = SaleCreated { sale_id: sale.id, shop_id: sale.shop_id, version: sale.version };
        write.emit(event.at(sale.updated_at));
        write.invalidate(Invalidation::of(offer));
        write.invalidate(Period::invalidation());
        let audit = Audit::new(actor, "sale.created", format!("sales/{}", sale.id));
        write.audit(Audit { after: json!(offer), ..audit });
        write.commit().await.map(|()| shop)
    }

    pub async fn edit_sale(
        &self,
        actor: &Actor,
        id: SaleId,
        expected: Precondition,
        edit: Edit<SalePatch>,
    ) -> Result<SaleView> {
        actor.caller.require(Permission::ManageSales)?;
        let (reason, patch) = edit.check()?;
        let clock = &self.platform.clock;
        let shop_id = self.cached_sale(id).await?.terms.shop_id;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let shop = lock_shop(&mut write, shop_id).await?;
            let old = store::lock(&mut write, id).await?;
            expected.check(old.terms.version)?;
            let stored = offer_of(&mut write, &old).await?;
            let new = patch.clone().merge(&stored, old.remaining, clock.now())?;
            if new == stored {
                return Ok(self.view(stored, Some(&shop), old.remaining));
            }
            if shop.is_hidden() && !new.terms.paused && clock.now() < new.terms.ends_at {
                return Err(errors::shop_hidden());
            }
            if new.terms.stock < old.terms.stock && self.gate.may_have_queued_orders(&old.terms).await? {
                return Err(Error::invalid("stock", errors::orders_under_way()));
            }
            if new.content.images != stored.content.images {
                images::require_kept_uploads(&mut write, &new.content.images).await?;
            }
            let remaining = old.remaining + new.terms.stock - old.terms.stock;
            let saved = save_version(&mut write, &old, new, remaining, actor, &reason, clock).await?;
            write.commit().await.map(|()| self.view(saved, Some(&shop), remaining))
        })
        .await
    }
}

/// The lock keeps the shop from being hidden until the transaction ends.
async fn lock_shop(write: &mut Write, id: ShopId) -> Result<Shop> {
    shop::store::lock(write, id).await?.ok_or_else(|| Error::invalid("shop_id", errors::names_no_shop()))
}

/// Pauses the sales that have not ended. The shop must be locked.
pub async fn pause_sales_of_shop(
    write: &mut Write,
    shop_id: ShopId,
    actor: &Actor,
    reason: &str,
    clock: &Clock,
) -> Result<()> {
    for old in write.all::<SaleRow>(store::select_active(shop_id, clock.now()).for_update()).await? {
        let mut paused = offer_of(write, &old).await?;
        paused.terms.paused = true;
        save_version(write, &old, paused, old.remaining, actor, reason, clock).await?;
    }
    Ok(())
}

pub async fn offer_of(write: &mut Write, sale: &SaleRow) -> Result<Offer> {
    let content = content::of(&mut Reader::Locking(write), sale.terms.edition()).await?;
    Ok(Offer { terms: sale.terms.clone(), content })
}

/// Stores the next version of a locked sale. That version makes the gate rebuild, and clears the sold-out flags.
pub async fn save_version(
    write: &mut Write,
    old: &SaleRow,
    new: Offer,
    remaining: i64,
    actor: &Actor,
    reason: &str,
    clock: &Clock,
) -> Result<Offer> {
    let (before, after) = difference(&offer_of(write, old).await?, &new);
    let Offer { terms: new, content } = new;
    let is_limit_lowered = new.max_unpaid_per_member < old.terms.max_unpaid_per_member;
    let row = SaleRow {
        remaining,
        stock_version: old.stock_version + 1,
        has_stream: old.has_stream || new.queued,
        has_barred_buyers: old.has_barred_buyers || is_limit_lowered,
        terms: Sale { version: new.version + 1, updated_at: clock.now_after(new.updated_at), ..new },
    };
    store::update(write, &row, &content).await?;

    let stock = row.stock();
    let offer = Offer { terms: row.terms, content };
    let sale = &offer.terms;
    let fields = after.keys().cloned().collect();
    let event = SaleChanged { sale_id: sale.id, shop_id: sale.shop_id, version: sale.version, fields };
    write.emit(event.at(sale.updated_at));
    write.invalidate(Invalidation::of(&offer));
    write.invalidate(Invalidation::of(&stock));
    write.invalidate(Period::invalidation());
    let audit = Audit::new(actor, "sale.changed", format!("sales/{}", sale.id));
    write.audit(Audit {
        reason: Some(reason.to_owned()),
        before: before.into(),
        after: after.into(),
        ..audit
    });
    Ok(offer)
}
