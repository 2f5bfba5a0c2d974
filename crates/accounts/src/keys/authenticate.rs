//! Finding the service that a key stands for.

use std::sync::Arc;

use jishi_kernel::{Caller, Id, KeyId, Result, Service, boxed};
use jishi_platform::cache::Cached;
use jishi_platform::request::{self, CallerKind};

use super::Keys;
use super::limiter::CallPermit;
use super::model::{KEY_TOKEN, KeyStatus, ServiceKey};
use super::store::ServiceKeyRow;
use crate::{errors, secret};

#[boxed]
impl Keys {
    pub fn has_form_of_key(token: &str) -> bool {
        KEY_TOKEN.parse(token).is_some()
    }

    /// `None` if the token does not have the form of a key.
    pub async fn identify(&self, token: &str) -> Result<Option<Caller>> {
        Ok(self.verify(token).await?.map(|row| {
            let ServiceKey { id, scopes, grants, .. } = &row.key;
            Caller::Service(Service { key_id: *id, scopes: scopes.clone(), grants: grants.clone() })
        }))
    }

    /// Counts a call against the key's quota and breaker. `None` if the token is no key, or limits are off.
    /// The key is verified first, so that a wrong secret cannot open the real key's breaker.
    pub async fn acquire_permit(&self, token: &str) -> Result<Option<CallPermit>> {
        let Some(row) = self.verify(token).await?.filter(|_| self.platform.limits.is_enabled) else {
            return Ok(None);
        };
        request::set_caller(CallerKind::Service(row.key.id));
        self.limiters.acquire(&self.platform, &row.key).map(Some)
    }

    /// `None` if the token does not have the form of a key.
    async fn verify(&self, token: &str) -> Result<Option<Arc<Cached<ServiceKeyRow>>>> {
        let Some((id, secret)) = KEY_TOKEN.parse(token) else { return Ok(None) };
        let row = self.cache.get(KeyId::new(id)).await?;
        let row = row
            .filter(|row| row.secret_hash == secret::hash(secret))
            .ok_or_else(errors::unknown_service_key)?;
        match row.key.status {
            KeyStatus::Active => Ok(Some(row)),
            KeyStatus::Revoked => Err(errors::revoked_service_key()),
        }
    }
}
