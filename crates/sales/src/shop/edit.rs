//! Creating and changing shops.

use std::slice;

use jishi_events::{Event, ShopChanged, ShopCreated, ShopData};
use jishi_kernel::input::Edit;
use jishi_kernel::{Actor, Clock, Error, Id, Permission, Precondition, Result, ShopId, boxed};
use jishi_platform::Write;
use jishi_platform::audit::{Audit, difference};
use jishi_platform::cache::Invalidation;
use jishi_platform::db::retrying;
use jishi_platform::idempotency::Idempotency;

use super::first_page::Changed;
use super::model::{Shop, ShopDetails};
use super::patch::ShopPatch;
use super::rating::ShopReviews;
use super::{nearby, store};
use crate::{Sales, errors, images, sale};

pub(super) struct ShopChange {
    /// `None` for a new shop.
    before: Option<Shop>,
    pub after: Shop,
}

impl ShopChange {
    pub fn create(id: ShopId, details: ShopDetails, clock: &Clock) -> Self {
        let now = clock.now();
        let reviews = ShopReviews::default();
        Self {
            before: None,
            after: Shop { id, details, reviews, version: 1, created_at: now, updated_at: now },
        }
    }

    /// Returns `None` if nothing differs.
    pub fn update(old: &Shop, details: ShopDetails, clock: &Clock) -> Option<Self> {
        let after =
            Shop { details, version: old.version + 1, updated_at: clock.now_after(old.updated_at), ..*old };
        (after.details != old.details).then(|| Self { before: Some(old.clone()), after })
    }

    /// Refuses a new picture that is the path of an upload which the public cannot see.
    async fn check_uploads(&self, write: &mut Write) -> Result<()> {
        let is_new = |url: &&String| self.before.as_ref().is_none_or(|old| !old.details.images.contains(url));
        let paths = self.after.details.images.iter().filter(|url| url.starts_with('/'));
        let new_paths = Vec::from_iter(paths.filter(is_new).cloned());
        images::require_kept_uploads(write, &new_paths).await
    }

    /// Adds the event, the audit record and the invalidations to `write`.
    fn record(&self, write: &mut Write, actor: &Actor, reason: Option<&str>) {
        let shop = &self.after;
        let (before, after) = difference(&self.before.as_ref().map(|old| &old.details), &shop.details);
        let data =
            ShopData { shop_id: shop.id, version: shop.version, fields: after.keys().cloned().collect() };
        let target = format!("shops/{}", shop.id);
        let audit = if self.before.is_none() {
            write.emit(ShopCreated(data).at(shop.updated_at));
            Audit::new(actor, "shop.created", target)
        } else {
            write.emit(ShopChanged(data).at(shop.updated_at));
            Audit { before: before.into(), ..Audit::new(actor, "shop.changed", target) }
        };
        write.audit(Audit { reason: reason.map(str::to_owned), after: after.into(), ..audit });
        write.invalidate(Invalidation::of(shop));
        for strip in self.before.iter().chain([shop]).filter_map(nearby::strip_invalidation) {
            write.invalidate(strip);
        }
    }
}

/// The shops that exist must be locked.
pub(super) async fn save(
    write: &mut Write,
    changes: &[ShopChange],
    actor: &Actor,
    reason: Option<&str>,
) -> Result<()> {
    let mut created = Vec::new();
    for change @ ShopChange { before, after } in changes {
        match before {
            None => created.push(after),
            Some(_) => store::update(write, after).await?,
        }
        change.record(write, actor, reason);
    }
    if !changes.is_empty() {
        write.invalidate(Changed::Details.invalidation());
    }
    store::insert(write, &created).await.map_err(Error::retry_if_duplicate)
}

#[boxed]
impl Sales {
    pub async fn create_shop(&self, actor: &Actor, key: &Idempotency, new: ShopPatch) -> Result<Shop> {
        actor.caller.require(Permission::ManageSales)?;
        let create = self.store_new_shop(actor, key, new);
        key.once(create, |created| self.read_shop_even_if_hidden(&actor.caller, created.id())).await
    }

    async fn store_new_shop(&self, actor: &Actor, key: &Idempotency, new: ShopPatch) -> Result<Shop> {
        let change = ShopChange::create(self.platform.ids.next()?, new.merge(None)?, &self.platform.clock);
        retrying(|| async {
            let mut write = self.platform.write().await?;
            key.record(&mut write, change.after.id.get()).await?;
            change.check_uploads(&mut write).await?;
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
        let (reason, patch) = edit.check()?;
        let clock = &self.platform.clock;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let old = store::lock(&mut write, id).await?.ok_or_else(errors::no_shop)?;
            expected.check(old.version)?;
            let details = patch.clone().merge(Some(&old.details))?;
            let Some(change) = ShopChange::update(&old, details, clock) else { return Ok(old) };
            change.check_uploads(&mut write).await?;
            save(&mut write, slice::from_ref(&change), actor, Some(&reason)).await?;
            if change.after.is_hidden() {
                sale::edit::pause_sales_of_shop(&mut write, id, actor, &reason, clock).await?;
            }
            write.commit().await.map(|()| change.after)
        })
        .await
    }
}
