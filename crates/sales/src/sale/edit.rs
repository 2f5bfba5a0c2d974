//! Creating a sale and changing its terms. An order keeps the terms under which it was placed.

use jishi_events::{Event, SaleChanged, SaleCreated};
use jishi_kernel::input::Edit;
use jishi_kernel::{Actor, Clock, Error, Id, Permission, Precondition, Result, SaleId, ShopId};
use jishi_platform::Write;
use jishi_platform::audit::{Audit, difference};
use jishi_platform::cache::Invalidation;
use jishi_platform::db::retrying;
use jishi_platform::idempotency::Idempotency;
use serde_json::json;

use super::model::{Sale, SaleRow, SaleView};
use super::request::{NewSale, SalePatch};
use super::store;
use crate::shop::model::Shop;
use crate::{Sales, errors, shop};

impl Sales {
    pub async fn create_sale(&self, actor: &Actor, key: &Idempotency, new: NewSale) -> Result<SaleView> {
        actor.caller.require(Permission::ManageSales)?;
        let create = async {
            let row = SaleRow::new(new.check(self.platform.ids.next()?, self.platform.clock.now())?);
            retrying(|| self.store_new_sale(actor, key, &row)).await?;
            Ok(row.into_view(self.platform.clock.now()))
        };
        key.once(create, |created| self.read_sale_exactly(&actor.caller, created.id())).await
    }

    async fn store_new_sale(&self, actor: &Actor, key: &Idempotency, row: &SaleRow) -> Result<()> {
        let sale = &row.terms;
        let mut write = self.platform.write().await?;
        key.record(&mut write, sale.id.get()).await?;
        let shop = lock_shop(&mut write, sale.shop_id).await?;
        if shop.is_hidden() && !sale.paused {
            return Err(errors::shop_hidden());
        }
        store::insert(&mut write, row).await?;
        let event = SaleCreated { sale_id: sale.id, shop_id: sale.shop_id, version: sale.version };
        write.emit(event.at(sale.updated_at));
        write.invalidate(Invalidation::of(sale));
        let audit = Audit::new(actor, "sale.created", format!("sales/{}", sale.id));
        write.audit(Audit { after: json!(sale), ..audit });
        write.commit().await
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
        let shop_id = self.cached_sale(id).await?.shop_id;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let shop = lock_shop(&mut write, shop_id).await?;
            let old = store::lock(&mut write, id).await?;
            expected.check(old.terms.version)?;
            let new = patch.clone().merge(&old, clock.now())?;
            if new == old.terms {
                return Ok(old.into_view(clock.now()));
            }
            if shop.is_hidden() && !new.paused && clock.now() < new.ends_at {
                return Err(errors::shop_hidden());
            }
            if new.stock < old.terms.stock && self.gate.may_have_queued_orders(&old.terms).await? {
                return Err(Error::invalid("stock", errors::orders_under_way()));
            }
            let remaining = old.remaining + new.stock - old.terms.stock;
            let saved = save_terms(&mut write, &old, new, remaining, actor, &reason, clock).await?;
            write.commit().await.map(|()| saved.into_view(clock.now()))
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
        let paused = Sale { paused: true, ..old.terms.clone() };
        save_terms(write, &old, paused, old.remaining, actor, reason, clock).await?;
    }
    Ok(())
}

/// Stores the next version of a locked sale. That version makes the gate rebuild, and clears the sold-out flags.
pub async fn save_terms(
    write: &mut Write,
    old: &SaleRow,
    new: Sale,
    remaining: i64,
    actor: &Actor,
    reason: &str,
    clock: &Clock,
) -> Result<SaleRow> {
    let (before, after) = difference(&old.terms, &new);
    let is_limit_lowered = new.max_unpaid_per_member < old.terms.max_unpaid_per_member;
    let row = SaleRow {
        remaining,
        stock_version: old.stock_version + 1,
        has_stream: old.has_stream || new.queued,
        has_barred_buyers: old.has_barred_buyers || is_limit_lowered,
        terms: Sale { version: new.version + 1, updated_at: clock.now_after(new.updated_at), ..new },
    };
    store::update(write, &row).await?;

    let sale = &row.terms;
    let fields = after.keys().cloned().collect();
    let event = SaleChanged { sale_id: sale.id, shop_id: sale.shop_id, version: sale.version, fields };
    write.emit(event.at(sale.updated_at));
    write.invalidate(Invalidation::of(sale));
    write.invalidate(Invalidation::of(&row.stock()));
    let audit = Audit::new(actor, "sale.changed", format!("sales/{}", sale.id));
    write.audit(Audit {
        reason: Some(reason.to_owned()),
        before: before.into(),
        after: after.into(),
        ..audit
    });
    Ok(row)
}
