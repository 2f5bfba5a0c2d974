//! Creating and changing shops.

use std::slice;

use jishi_kernel::input::Edit;
use jishi_kernel::{Actor, Clock, Error, Id, Permission, Precondition, Result, ShopId};
use jishi_platform::Write;
use jishi_platform::audit::{Audit, difference};
use jishi_platform::cache::Invalidation;
use jishi_platform::db::retrying;
use jishi_platform::idempotency::Idempotency;
use jishi_platform::outbox::NewEvent;
use serde_json::json;

use super::{Shop, ShopDetails, ShopPatch, nearby, store, terms};
use crate::{Sales, sale};

pub struct Change {
    /// `None` for a new shop.
    pub(super) before: Option<Shop>,
    pub(super) after: Shop,
}

impl Change {
    pub(super) fn creating(id: ShopId, details: ShopDetails, clock: &Clock) -> Self {
        let now = clock.now();
        Self { before: None, after: Shop { id, details, version: 1, created_at: now, updated_at: now } }
    }

    /// `None` if nothing differs.
    pub(super) fn editing(old: &Shop, details: ShopDetails, clock: &Clock) -> Option<Self> {
        let after =
            Shop { details, version: old.version + 1, updated_at: clock.now_after(old.updated_at), ..*old };
        (after.details != old.details).then(|| Self { before: Some(old.clone()), after })
    }

    fn record(&self, write: &mut Write, actor: &Actor, reason: Option<&str>) {
        let (shop, subject) = (&self.after, format!("shops/{}", self.after.id));
        let (before, after) = difference(&self.before.as_ref().map(|old| &old.details), &shop.details);
        let (kind, action, before) = match self.before {
            None => ("jishi.shop.created", "shop.created", json!(null)),
            Some(_) => ("jishi.shop.changed", "shop.changed", before.into()),
        };
        let data =
            json!({"shop_id": shop.id, "version": shop.version, "fields": Vec::from_iter(after.keys())});
        let event =
            NewEvent::new(kind, subject.clone(), shop.updated_at, data).invalidating(Invalidation::of(shop));
        let strips = self.before.iter().chain([shop]).filter_map(nearby::outdating);
        write.emit(strips.fold(event, NewEvent::invalidating));
        let (reason, after) = (reason.map(str::to_owned), after.into());
        write.audit(Audit { reason, before, after, ..Audit::new(actor, action, subject) });
    }
}

/// The shops that exist must be locked.
pub(super) async fn save(
    write: &mut Write,
    changes: &[Change],
    actor: &Actor,
    reason: Option<&str>,
) -> Result<()> {
    let (mut new, mut renamed) = (Vec::new(), Vec::new());
    for change @ Change { before, after } in changes {
        match before {
            None => new.push(after),
            Some(_) => store::update(write, after).await?,
        }
        if before.as_ref().is_none_or(|old| old.details.name != after.details.name) {
            renamed.push(after);
        }
        change.record(write, actor, reason);
    }
    store::insert(write, &new).await.map_err(Error::retry_if_duplicate)?;
    terms::replace(write, &renamed).await
}

impl Sales {
    pub async fn create_shop(&self, actor: &Actor, key: &Idempotency, new: ShopPatch) -> Result<Shop> {
        actor.caller.require(Permission::ManageSales)?;
        let create = self.store_new_shop(actor, key, new);
        key.once(create, |created| self.read_shop_even_if_hidden(&actor.caller, created.id())).await
    }

    async fn store_new_shop(&self, actor: &Actor, key: &Idempotency, new: ShopPatch) -> Result<Shop> {
        let change = Change::creating(self.platform.ids.next()?, new.merge(None)?, &self.platform.clock);
        retrying(|| async {
            let mut write = self.platform.write().await?;
            key.record(&mut write, change.after.id.get()).await?;
            save(&mut write, slice::from_ref(&change), actor, None).await?;
            write.commit().await
        })
        .await?;
        Ok(change.after)
    }

    pub async fn edit_shop(
        &self,
        actor: &Actor,
        id: ShopId,
        expected: Precondition,
        edit: Edit<ShopPatch>,
    ) -> Result<Shop> {
        actor.caller.require(Permission::ManageSales)?;
        let ((reason, patch), clock) = (edit.check()?, &self.platform.clock);
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let old: Shop = write
                .one(store::select(&[id]).for_update())
                .await?
                .ok_or(Error::NotFound("no such shop".into()))?;
            expected.check(old.version)?;
            let Some(change) = Change::editing(&old, patch.clone().merge(Some(&old.details))?, clock) else {
                return Ok(old);
            };
            save(&mut write, slice::from_ref(&change), actor, Some(&reason)).await?;
            if change.after.is_hidden() {
                sale::pause_all_of(&mut write, id, actor, &reason, clock).await?;
            }
            write.commit().await.map(|()| change.after)
        })
        .await
    }
}
