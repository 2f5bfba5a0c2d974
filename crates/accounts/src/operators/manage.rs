//! Creating, listing and changing operators.

use jishi_kernel::input::Field;
use jishi_kernel::page::{Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, Error, Id, OperatorId, Permission, Precondition, Result, boxed};
use jishi_platform::Write;
use jishi_platform::audit::{Audit, difference};
use jishi_platform::db::retrying;
use jishi_platform::idempotency::Idempotency;
use serde_json::json;

use super::model::{NewOperator, Operator, OperatorPatch, OperatorStatus};
use super::{Operators, password, store};
use crate::errors;

#[boxed]
impl Operators {
    /// The caller must check that the shop exists.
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
            write.insert_row(&operator).await?;
            write.audit(Audit { after: json!(operator), ..audit(actor, "operator.created", operator.id) });
            write.commit().await
        });
        match stored.await {
            Err(Error::Duplicate) => Err(errors::username_taken()),
            outcome => outcome.map(|()| operator),
        }
    }

    pub async fn list(&self, caller: &Caller, query: PageQuery) -> Result<Page<Operator>> {
        caller.require(Permission::ManageAccess)?;
        let page = query.check(STAFF_MAX_LIMIT)?;
        let operators: Vec<Operator> = self.platform.db.all(store::select_page(&page)).await?;
        Ok(page.page(operators, |operator| operator.id.get()))
    }

    /// Like [`Self::list`], with the newest first.
    pub async fn list_newest(&self, caller: &Caller, query: PageQuery) -> Result<Page<Operator>> {
        caller.require(Permission::ManageAccess)?;
        let page = query.check(STAFF_MAX_LIMIT)?;
        let operators: Vec<Operator> = self.platform.db.all(store::select_newest(&page)).await?;
        Ok(page.page(operators, |operator| operator.id.get()))
    }

    /// The first 1,000 names, for the filter of the audit log.
    pub async fn list_usernames(&self, caller: &Caller) -> Result<Vec<(OperatorId, String)>> {
        caller.require(Permission::ReadAudit)?;
        let page = PageRequest::after(None, STAFF_MAX_LIMIT);
        let operators: Vec<Operator> = self.platform.db.all(store::select_page(&page)).await?;
        Ok(operators.into_iter().map(|operator| (operator.id, operator.username)).collect())
    }

    pub async fn read(&self, caller: &Caller, id: OperatorId) -> Result<Operator> {
        if !caller.operator().is_ok_and(|operator| operator.id == id) {
            caller.require(Permission::ManageAccess)?;
        }
        self.platform.db.one(store::select(id)).await?.ok_or_else(errors::no_operator)
    }

    /// The name to show beside an audit record.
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
            return Err(errors::cannot_change_self());
        }
        let password_hash = match &patch.password {
            Field::Set(password) => Some(password::hash(password.clone()).await?),
            _ => None,
        };
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let old: Operator =
                write.one(store::select(id).for_update()).await?.ok_or_else(errors::no_operator)?;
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
        let operator: Operator = self.platform.db.one(find).await?.ok_or_else(errors::no_operator)?;
        self.platform.limits.reset(password::ADDRESS_LIMIT).await?;
        let mut patch = OperatorPatch::default();
        patch.password = Field::Set(password);
        patch.status = Field::Set(OperatorStatus::Active);
        self.edit(&Actor::COMMAND_LINE, operator.id, Precondition::Any, ("recovery".into(), patch)).await
    }

    /// `old` must be locked.
    pub(super) async fn commit_change(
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
            write.execute(store::delete_sessions(old.id, own_session)).await?;
        }
        let new = Operator { version: old.version + 1, updated_at: self.platform.clock.now(), ..new };
        write.update_row(&new).await?;
        write.audit(Audit {
            reason,
            before: before.into(),
            after: after.into(),
            ..audit(actor, "operator.changed", old.id)
        });
        write.commit().await.map(|()| new)
    }
}

pub(super) fn audit(actor: &Actor, action: &str, id: OperatorId) -> Audit {
    Audit::new(actor, action, format!("operators/{id}"))
}
