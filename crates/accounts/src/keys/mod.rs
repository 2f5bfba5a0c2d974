//! The keys of services. Only a key's hash is kept.

mod admission;
mod breaker;
mod model;
mod store;

use std::collections::HashMap;
use std::sync::Arc;

use jishi_kernel::input::Edit;
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, Error, Id, KeyId, Permission, Precondition, Result, Service};
use jishi_platform::audit::{Audit, difference};
use jishi_platform::cache::{Cache, Cached, Invalidation};
use jishi_platform::db::{Database, retrying};
use jishi_platform::idempotency::{Created, Idempotency};
use jishi_platform::outbox::NewEvent;
use jishi_platform::{Platform, Write};
use parking_lot::RwLock;
use serde_json::json;

pub use self::admission::Admission;
use self::admission::Turnstile;
pub use self::model::{GrantRule, IssuedKey, KeyPatch, KeyStatus, NewKey, ServiceKey};
use self::store::Stored;
use crate::secret::{self, TokenForm};

const TOKEN: TokenForm = TokenForm("jsk");

pub struct Keys {
    platform: Platform,
    cache: Cache<Stored>,
    turnstiles: RwLock<HashMap<KeyId, Arc<Turnstile>>>,
}

impl Keys {
    pub fn new(platform: &Platform) -> Self {
        Self { platform: platform.clone(), cache: platform.caches.of(), turnstiles: RwLock::default() }
    }

    pub fn has_form_of_key(token: &str) -> bool {
        TOKEN.read(token).is_some()
    }

    /// `None` if the token does not have the form of a key.
    async fn verify(&self, token: &str) -> Result<Option<Arc<Cached<Stored>>>> {
        let Some((id, secret)) = TOKEN.read(token) else { return Ok(None) };
        let stored =
            self.cache.get(KeyId::new(id)).await?.filter(|stored| stored.secret_hash == secret::hash(secret));
        let stored = stored.ok_or(Error::Unauthenticated("the service key is unknown".into()))?;
        match stored.key.status {
            KeyStatus::Active => Ok(Some(stored)),
            KeyStatus::Revoked => Err(Error::Unauthenticated("the service key has been revoked".into())),
        }
    }

    pub async fn identify(&self, token: &str) -> Result<Option<Caller>> {
        Ok(self.verify(token).await?.map(|stored| {
            let ServiceKey { id, scopes, grants, .. } = &stored.key;
            Caller::Service(Service { key_id: *id, scopes: scopes.clone(), grants: grants.clone() })
        }))
    }

    pub async fn create(
        &self,
        actor: &Actor,
        idempotency: &Idempotency,
        new: NewKey,
        rule: GrantRule<'_>,
    ) -> Result<IssuedKey> {
        actor.caller.require(Permission::ManageAccess)?;
        let find = |created: Created| async move {
            let key = self.read(&actor.caller, created.id()).await?;
            Ok(IssuedKey { key, token: TOKEN.write(created.id, &created.secret) })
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
        let stored = Stored { key, secret_hash: secret::hash(&secret) };
        retrying(|| async {
            let audit =
                Audit { after: json!(stored.key), ..audit(actor, "service_key.created", stored.key.id) };
            let mut write = self.platform.write().await?;
            idempotency.record(&mut write, stored.key.id.get()).await?;
            commit(write, &stored, "jishi.service_key.created", audit).await
        })
        .await?;
        Ok(IssuedKey { token: TOKEN.write(stored.key.id.get(), &secret), key: stored.key })
    }

    pub async fn read(&self, caller: &Caller, id: KeyId) -> Result<ServiceKey> {
        caller.require(Permission::ManageAccess)?;
        let stored: Option<Stored> = self.platform.db.one(store::select(&[id])).await?;
        stored.map(|stored| stored.key).ok_or(Error::NotFound("no such service key".into()))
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
            let Stored { key: old, secret_hash } = write
                .one(store::select(&[id]).for_update())
                .await?
                .ok_or(Error::NotFound("no such service key".into()))?;
            expected.check(old.version)?;
            let new = patch.clone().merge(&old, rule)?;
            if new == old {
                return Ok(old);
            }
            let (before, after) = difference(&old, &new);
            let (reason, before, after) = (Some(reason.clone()), before.into(), after.into());
            let audit = Audit { reason, before, after, ..audit(actor, "service_key.changed", id) };
            let updated_at = self.platform.clock.now_after(old.updated_at);
            let stored =
                Stored { key: ServiceKey { version: old.version + 1, updated_at, ..new }, secret_hash };
            commit(write, &stored, "jishi.service_key.changed", audit).await.map(|()| stored.key)
        })
        .await
    }
}

/// Oldest first.
pub async fn list(db: &Database, caller: &Caller, query: PageQuery) -> Result<Page<ServiceKey>> {
    caller.require(Permission::ManageAccess)?;
    let page = query.check(STAFF_MAX_LIMIT)?;
    let stored: Vec<Stored> = db.all(store::select_page(&page)).await?;
    Ok(page.page(stored.into_iter().map(|stored| stored.key).collect(), |key| key.id.get()))
}

fn audit(actor: &Actor, action: &str, id: KeyId) -> Audit {
    Audit::new(actor, action, format!("service-keys/{id}"))
}

async fn commit(mut write: Write, stored: &Stored, kind: &'static str, audit: Audit) -> Result<()> {
    store::save(&mut write, stored).await?;
    let data = json!({"key_id": stored.key.id, "version": stored.key.version});
    write.emit(
        NewEvent::new(kind, audit.target.clone(), stored.key.updated_at, data)
            .invalidating(Invalidation::of(stored)),
    );
    write.audit(audit);
    write.commit().await
}
