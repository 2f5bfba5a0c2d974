//! Issuing, listing and changing service keys.

use jishi_events::{Event, ServiceKeyChanged, ServiceKeyCreated, ServiceKeyData};
use jishi_kernel::input::Edit;
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, Id, KeyId, Permission, Precondition, Result, boxed};
use jishi_platform::audit::{Audit, difference};
use jishi_platform::cache::Invalidation;
use jishi_platform::db::{Database, retrying};
use jishi_platform::idempotency::{EarlierResult, Idempotency};
use serde_json::json;

use super::Keys;
use super::model::{GrantRule, IssuedKey, KEY_TOKEN, KeyPatch, NewKey, ServiceKey};
use super::store::{self, ServiceKeyRow};
use crate::{errors, secret};

#[boxed]
impl Keys {
    pub async fn create(
        &self,
        actor: &Actor,
        idempotency: &Idempotency,
        new: NewKey,
        rule: GrantRule<'_>,
    ) -> Result<IssuedKey> {
        actor.caller.require(Permission::ManageAccess)?;
        let find = |created: EarlierResult| async move {
            let key = self.read(&actor.caller, created.id()).await?;
            Ok(IssuedKey { key, token: KEY_TOKEN.format(created.id, &created.secret) })
        };
        idempotency.once(self.store_new(actor, idempotency, new, rule), find).await
    }

    async fn store_new(
        &self,
        actor: &Actor,
        idempotency: &Idempotency,
        new: NewKey,
        rule: GrantRule<'_>,
    ) -> Result<IssuedKey> {
        let key = new.check(self.platform.ids.next()?, self.platform.clock.now(), rule)?;
        let secret = idempotency.secret().unwrap_or_else(secret::generate);
        let row = ServiceKeyRow { key, secret_hash: secret::hash(&secret) };
        retrying(|| async {
            let mut write = self.platform.write().await?;
            idempotency.record(&mut write, row.key.id.get()).await?;
            write.insert_row(&row).await?;
            write.emit(ServiceKeyCreated(event_data(&row.key)).at(row.key.updated_at));
            write.invalidate(Invalidation::of(&row));
            write.audit(Audit { after: json!(row.key), ..audit(actor, "service_key.created", row.key.id) });
            write.commit().await
        })
        .await?;
        Ok(IssuedKey { token: KEY_TOKEN.format(row.key.id.get(), &secret), key: row.key })
    }

    pub async fn read(&self, caller: &Caller, id: KeyId) -> Result<ServiceKey> {
        caller.require(Permission::ManageAccess)?;
        let row: Option<ServiceKeyRow> = self.platform.db.one(store::select(&[id])).await?;
        row.map(|row| row.key).ok_or_else(errors::no_service_key)
    }

    pub async fn edit(
        &self,
        actor: &Actor,
        id: KeyId,
        expected: Precondition,
        edit: Edit<KeyPatch>,
        rule: GrantRule<'_>,
    ) -> Result<ServiceKey> {
        actor.caller.require(Permission::ManageAccess)?;
        let (reason, patch) = edit.check()?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let ServiceKeyRow { key: old, secret_hash } =
                write.one(store::select(&[id]).for_update()).await?.ok_or_else(errors::no_service_key)?;
            expected.check(old.version)?;
            let new = patch.clone().merge(&old, rule)?;
            if new == old {
                return Ok(old);
            }
            let (before, after) = difference(&old, &new);
            let updated_at = self.platform.clock.now_after(old.updated_at);
            let key = ServiceKey { version: old.version + 1, updated_at, ..new };
            let row = ServiceKeyRow { key, secret_hash };
            write.update_row(&row).await?;
            write.emit(ServiceKeyChanged(event_data(&row.key)).at(updated_at));
            write.invalidate(Invalidation::of(&row));
            write.audit(Audit {
                reason: Some(reason.clone()),
                before: before.into(),
                after: after.into(),
                ..audit(actor, "service_key.changed", id)
            });
            write.commit().await.map(|()| row.key)
        })
        .await
    }
}

/// Oldest first.
#[boxed]
pub async fn list(db: &Database, caller: &Caller, query: PageQuery) -> Result<Page<ServiceKey>> {
    caller.require(Permission::ManageAccess)?;
    let page = query.check(STAFF_MAX_LIMIT)?;
    let rows: Vec<ServiceKeyRow> = db.all(store::select_page(&page)).await?;
    Ok(page.page(rows.into_iter().map(|row| row.key).collect(), |key| key.id.get()))
}

#[boxed]
pub async fn list_newest(db: &Database, caller: &Caller, query: PageQuery) -> Result<Page<ServiceKey>> {
    caller.require(Permission::ManageAccess)?;
    let page = query.check(STAFF_MAX_LIMIT)?;
    let rows: Vec<ServiceKeyRow> = db.all(store::select_newest(&page)).await?;
    Ok(page.page(rows.into_iter().map(|row| row.key).collect(), |key| key.id.get()))
}

fn audit(actor: &Actor, action: &str, id: KeyId) -> Audit {
    Audit::new(actor, action, format!("service-keys/{id}"))
}

fn event_data(key: &ServiceKey) -> ServiceKeyData {
    ServiceKeyData { key_id: key.id, version: key.version }
}
