//! The people who run the community, and their roles.

mod model;
mod password;
mod sign_in;
mod store;

use jishi_kernel::input::Field;
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, Error, Id, OperatorId, Permission, Precondition, Result};
use jishi_platform::audit::{Audit, difference};
use jishi_platform::db::retrying;
use jishi_platform::idempotency::Idempotency;
use jishi_platform::{Platform, Write};
use serde_json::json;

pub use self::model::{NewOperator, Operator, OperatorPatch, OperatorStatus};
pub use self::sign_in::{OperatorSession, PasswordChange, SignIn};
pub use crate::secret::generate as generate_password;

pub struct Operators {
    platform: Platform,
}

impl Operators {
    pub fn new(platform: &Platform) -> Self {
        Self { platform: platform.clone() }
    }

    /// Whether the shop exists is not known here.
    pub async fn create(&self, actor: &Actor, key: &Idempotency, new: NewOperator) -> Result<Operator> {
        actor.caller.require(Permission::ManageAccess)?;
        key.once(self.store_new(actor, key, new), |created| self.read(&actor.caller, created.id())).await
    }

    async fn store_new(&self, actor: &Actor, key: &Idempotency, new: NewOperator) -> Result<Operator> {
        let (operator, password) = new.check(self.platform.ids.next()?, self.platform.clock.now())?;
        let operator = Operator { password_hash: password::hash(password).await?, ..operator };
        let stored = retrying(|| async {
            let mut write = self.platform.write().await?;
            key.record(&mut write, operator.id.get()).await?;
            store::save(&mut write, &operator).await?;
            write.audit(Audit { after: json!(operator), ..audit(actor, "operator.created", operator.id) });
            write.commit().await
        });
        match stored.await {
            Err(Error::Duplicate) => Err(Error::conflict("already_exists", "an operator has this username")),
            outcome => outcome.map(|()| operator),
        }
    }

    pub async fn list(&self, caller: &Caller, query: PageQuery) -> Result<Page<Operator>> {
        caller.require(Permission::ManageAccess)?;
        let page = query.check(STAFF_MAX_LIMIT)?;
        Ok(page.page(self.platform.db.all(store::select_page(&page)).await?, |one: &Operator| one.id.get()))
    }

    pub async fn read(&self, caller: &Caller, id: OperatorId) -> Result<Operator> {
        if !caller.operator().is_ok_and(|operator| operator.id == id) {
            caller.require(Permission::ManageAccess)?;
        }
        self.platform.db.one(store::select(id)).await?.ok_or(Error::NotFound("no such operator".into()))
    }

    /// For whoever reads in the audit record what they did.
    pub async fn username_of(&self, caller: &Caller, id: OperatorId) -> Result<Option<String>> {
        caller.require(Permission::ReadAudit)?;
        Ok(self.platform.db.one(store::select(id)).await?.map(|operator: Operator| operator.username))
    }

    pub async fn edit(
        &self,
        actor: &Actor,
        id: OperatorId,
        expected: Precondition,
        (reason, patch): (String, OperatorPatch),
    ) -> Result<Operator> {
        actor.caller.require(Permission::ManageAccess)?;
        // So that no one locks themselves out, and a stolen session cannot set its own password.
        if actor.caller.operator().is_ok_and(|operator| operator.id == id) {
            return Err(Error::Forbidden("only another administrator may change you".into()));
        }
        let password_hash = match &patch.password {
            Field::Set(password) => Some(password::hash(password.clone()).await?),
            _ => None,
        };
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let old: Operator = write
                .one(store::select(id).for_update())
                .await?
                .ok_or(Error::NotFound("no such operator".into()))?;
            expected.check(old.version)?;
            let mut new = patch.clone().merge(&old)?;
            new.password_hash = password_hash.clone().unwrap_or(new.password_hash);
            self.commit_change(write, actor, Some(reason.clone()), old, new).await
        })
        .await
    }

    /// Gives an operator who is locked out a new password, and enables them.
    pub async fn recover(&self, username: &str, password: String) -> Result<Operator> {
        let find = store::select_named(&username.to_ascii_lowercase());
        let operator: Operator =
            self.platform.db.one(find).await?.ok_or(Error::NotFound("no such operator".into()))?;
        self.platform.limits.reset(sign_in::PER_ADDRESS).await?;
        let mut patch = OperatorPatch::default();
        (patch.password, patch.status) = (Field::Set(password), Field::Set(OperatorStatus::Active));
        self.edit(&Actor::COMMAND_LINE, operator.id, Precondition::Any, ("recovery".into(), patch)).await
    }

    /// `old` must be locked.
    async fn commit_change(
        &self,
        mut write: Write,
        actor: &Actor,
        reason: Option<String>,
        old: Operator,
        new: Operator,
    ) -> Result<Operator> {
        if new == old {
            return Ok(old);
        }
        let (before, mut after) = difference(&old, &new);
        let has_new_password = new.password_hash != old.password_hash;
        if has_new_password {
            after.insert("password".into(), "changed".into());
        }
        if has_new_password || new.status == OperatorStatus::Disabled {
            let own_session = actor.caller.operator().ok().map(|operator| operator.session_id);
            write.execute(store::end_sessions(old.id, own_session)).await?;
        }
        let new = Operator { version: old.version + 1, updated_at: self.platform.clock.now(), ..new };
        store::save(&mut write, &new).await?;
        write.audit(Audit {
            reason,
            before: before.into(),
            after: after.into(),
            ..audit(actor, "operator.changed", old.id)
        });
        write.commit().await.map(|()| new)
    }
}

fn audit(actor: &Actor, action: &str, id: OperatorId) -> Audit {
    Audit::new(actor, action, format!("operators/{id}"))
}
