//! A member is a profile and an account with one id.

use std::net::IpAddr;
use std::slice;

use bytes::Bytes;
use futures_util::Stream;
use jishi_accounts::account::{self, Account, AccountChanges, AccountPatch, DetailsPatch, Handle};
use jishi_kernel::input::{Edit, Problems, Reason, Request};
use jishi_kernel::{Actor, Caller, Error, Id, MemberId, Permission, Precondition, Result, boxed};
use jishi_platform::Write;
use jishi_platform::db::retrying;
use jishi_platform::idempotency::{EarlierResult, Idempotency};
use jishi_profiles::{Change, NewProfile, ProfileContext, ProfileView};
use serde_json::json;

use crate::handles::save_accounts;
use crate::{App, errors};

#[derive(Request)]
#[request(example = json!({"nickname": "阿木"}))]
pub struct NewMember {
    // First, since the profile refuses every key that is left.
    #[request(flatten)]
    details: DetailsPatch,
    #[request(flatten)]
    profile: NewProfile,
}

pub(crate) struct FoundMember {
    pub member_id: MemberId,
    pub is_new: bool,
}

#[boxed]
impl App {
    pub async fn create_member(
        &self,
        actor: &Actor,
        key: &Idempotency,
        new: NewMember,
    ) -> Result<ProfileView> {
        actor.caller.require(Permission::CreateMembers)?;
        let find = |created: EarlierResult| async move {
            let profile = self.profiles.require(created.id()).await?;
            Ok(self.profiles.context().creators_view(&profile, &actor.caller))
        };
        key.once(self.store_new_member(actor, key, new), find).await
    }

    async fn store_new_member(
        &self,
        actor: &Actor,
        key: &Idempotency,
        new: NewMember,
    ) -> Result<ProfileView> {
        let created = retrying(|| async {
            let mut problems = Problems::default();
            let id = new.profile.id(&self.platform.ids, &mut problems)?;
            let mut write = self.platform.write().await?;
            key.record(&mut write, id.get()).await?;
            let new_profile = |context: &ProfileContext, has_phone, problems: &mut _| {
                context.new_profile(&actor.caller, id, &new.profile, has_phone, problems)
            };
            let view = self.insert_member(&mut write, actor, id, &new.details, problems, new_profile).await?;
            write.commit().await.map(|()| view)
        });
        created.await.map_err(|error| match error {
            Error::Duplicate => errors::member_exists(),
            other => other,
        })
    }

    /// The member who holds the first of `handles` that anyone holds. If there is none, one is created with them all.
    pub(crate) async fn find_or_create_member(
        &self,
        write: &mut Write,
        handles: &[Handle],
        address: Option<IpAddr>,
    ) -> Result<FoundMember> {
        for handle in handles {
            // Locked, or a phone that is being taken from its member could still open a session.
            if let Some(member_id) = write.one(handle.select_holder().for_update()).await? {
                return Ok(FoundMember { member_id, is_new: false });
            }
        }
        let details = DetailsPatch::from_iter(handles.iter().cloned());
        let id = self.platform.ids.next()?;
        let actor = Actor { caller: Caller::Member(id), address };
        let new_profile =
            |context: &ProfileContext, has_phone, _: &mut _| context.blank_profile(id, has_phone);
        match self.insert_member(write, &actor, id, &details, Problems::default(), new_profile).await {
            // The handle was taken since the read above, and the next attempt will find its holder.
            Err(Error::Invalid(_)) => Err(Error::Duplicate.retry_if_duplicate()),
            outcome => outcome.map(|_| FoundMember { member_id: id, is_new: true }),
        }
    }

    /// Returns a view with every field, since the caller has just supplied them all.
    async fn insert_member(
        &self,
        write: &mut Write,
        actor: &Actor,
        id: MemberId,
        details: &DetailsPatch,
        mut problems: Problems,
        new_profile: impl FnOnce(&ProfileContext, bool, &mut Problems) -> Change,
    ) -> Result<ProfileView> {
        let context = self.profiles.pinned_context(write).await?;
        let mut changes = AccountChanges::lock(write, id, details).await?;
        let details = changes.merge(id, details, &mut problems);
        let change = new_profile(&context, details.phone.is_some(), &mut problems);
        problems.finish()?;
        context.save(write, slice::from_ref(&change), actor, None).await?;
        changes.stage(id, details, &self.platform.clock);
        save_accounts(&self.platform, write, &changes, actor, None).await?;
        Ok(context.trusted_view(&change.after))
    }

    /// The picture is stored as the member's own upload, so it is in their export and goes with their erasure.
    pub async fn upload_avatar(
        &self,
        actor: &Actor,
        key: &Idempotency,
        id: MemberId,
        reason: Reason,
        chunks: impl Stream<Item = Result<Bytes>>,
    ) -> Result<ProfileView> {
        actor.caller.require(Permission::EditMembers)?;
        let reason = reason.check()?;
        let upload = self.upload(&Caller::Member(id), key, chunks).await?;
        self.profiles.set_avatar(actor, id, upload.id, &reason).await
    }

    pub async fn read_account(&self, actor: &Actor, id: MemberId) -> Result<Account> {
        actor.caller.require_for(id, Permission::ReadAccounts)?;
        self.profiles.require(id).await?;
        account::read(&self.platform, actor, id).await
    }

    /// The reply is masked, like any other read by staff.
    pub async fn edit_account(
        &self,
        actor: &Actor,
        id: MemberId,
        expected: Precondition,
        edit: Edit<AccountPatch>,
    ) -> Result<Account> {
        actor.caller.require(Permission::EditAccounts)?;
        let (reason, AccountPatch { details, unknown }) = edit.check()?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let locked = self.profiles.lock(&mut write, id).await?;
            let mut changes = AccountChanges::lock(&mut write, id, &details).await?;
            let mut problems = Problems::new(&unknown);
            expected.check(changes.account(id).version)?;
            let new = changes.merge(id, &details, &mut problems);
            problems.finish()?;
            locked.set_has_phone(&mut write, new.phone.is_some(), actor, Some(&reason)).await?;
            if !changes.stage(id, new, &self.platform.clock) {
                write.audit(account::read_by(actor, id));
            }
            save_accounts(&self.platform, &mut write, &changes, actor, Some(&reason)).await?;
            self.sessions.commit(write).await.map(|()| changes.account(id).masked())
        })
        .await
    }
}
