//! Changing one profile: by its member, by an operator, or along with its account.

use std::slice;
use std::time::Duration;

use jishi_kernel::errors::no_member;
use jishi_kernel::input::{Edit, Problems, Reason, Request, Required, Unknown};
use jishi_kernel::{Actor, Error, MediaId, MemberId, Permission, Precondition, Result, boxed};
use jishi_media::Variant;
use jishi_platform::Write;
use jishi_platform::db::retrying;
use jishi_platform::limits::RateLimit;

use crate::change::Change;
use crate::context::ProfileContext;
use crate::model::{Fields, MemberStatus, Profile};
use crate::patch::{Author, ProfilePatch, StaffPatch};
use crate::view::{Audience, ProfileView};
use crate::{Profiles, avatar, bulk, errors, rules, store};

const OWN_EDIT_LIMIT: RateLimit = RateLimit {
    name: "profile_edit",
    what: "edits of your profile",
    max_uses: 10,
    window: Duration::from_secs(60),
};

#[derive(Request)]
pub struct OwnStatus {
    /// `deactivated` or `active`.
    status: Required<MemberStatus>,
    unknown: Unknown,
}

/// A profile that a write has locked, and that is not erased.
pub struct LockedProfile {
    pub(crate) context: ProfileContext,
    pub profile: Profile,
}

#[boxed]
impl LockedProfile {
    /// Checks again under the lock, since authentication used a cached status that may be from before the ban.
    fn refuse_if_banned(&self, actor: &Actor) -> Result<()> {
        match actor.caller.is(self.profile.id) && self.profile.fields.status == MemberStatus::Disabled {
            true => Err(errors::member_disabled()),
            false => Ok(()),
        }
    }

    pub(crate) fn patched(&self, patch: StaffPatch, author: Author) -> Result<Option<Change>> {
        let mut problems = Problems::default();
        let fields = patch.merge(&self.profile.fields, author, &self.context, &mut problems);
        problems.finish().map(|()| self.change_to(fields))
    }

    pub(crate) fn change_to(&self, fields: Fields) -> Option<Change> {
        self.context.change(&self.profile, fields)
    }

    /// For a write that changes the member's account.
    pub async fn set_has_phone(
        &self,
        write: &mut Write,
        has_phone: bool,
        actor: &Actor,
        reason: Option<&str>,
    ) -> Result<()> {
        let change = self.change_to(Fields { has_phone, ..self.profile.fields.clone() });
        self.context.save(write, change.as_slice(), actor, reason).await
    }

    /// Bans the member or lifts their ban, in the caller's write. Returns whether their status changed.
    pub async fn set_disabled(
        &self,
        write: &mut Write,
        is_disabled: bool,
        actor: &Actor,
        reason: &str,
    ) -> Result<bool> {
        let old = &self.profile.fields;
        let status = match (is_disabled, old.status) {
            (true, _) => MemberStatus::Disabled,
            (false, MemberStatus::Disabled) if old.has_left => MemberStatus::Deactivated,
            (false, MemberStatus::Disabled) => MemberStatus::Active,
            (false, status) => status,
        };
        let change = self.change_to(Fields { status, ..old.clone() });
        self.context.save(write, change.as_slice(), actor, Some(reason)).await?;
        Ok(status != old.status)
    }

    /// Leaves a tombstone: the id, the times and the status.
    pub async fn erase(&self, write: &mut Write, actor: &Actor, reason: Option<&str>) -> Result<()> {
        self.refuse_if_banned(actor)?;
        write.execute(bulk::store::scrub(self.profile.id)).await?;
        let mut change = self
            .context
            .next_version(&self.profile, Fields { status: MemberStatus::Erased, ..Fields::default() });
        change.action = "profile.erased";
        self.context.save(write, &[change], actor, reason).await
    }
}

#[boxed]
impl Profiles {
    /// Locks the member's row, so that concurrent edits wait instead of using up their retries.
    pub async fn lock(&self, write: &mut Write, id: MemberId) -> Result<LockedProfile> {
        let context = self.pinned_context(write).await?;
        let profile: Profile = write.one(store::select(&[id]).for_update()).await?.ok_or_else(no_member)?;
        profile.fields.status.require_not_erased().map(|()| LockedProfile { context, profile })
    }

    pub async fn edit_own(
        &self,
        actor: &Actor,
        id: MemberId,
        expected: Precondition,
        patch: ProfilePatch,
    ) -> Result<ProfileView> {
        actor.caller.require_self(id)?;
        self.edit(actor, id, expected, None, |locked| locked.patched(patch.clone().into(), Author::Member))
            .await
    }

    pub async fn edit_as_operator(
        &self,
        actor: &Actor,
        id: MemberId,
        expected: Precondition,
        edit: Edit<StaffPatch>,
    ) -> Result<ProfileView> {
        actor.caller.require(Permission::EditMembers)?;
        let (reason, patch) = edit.check()?;
        self.edit(actor, id, expected, Some(&reason), |locked| {
            locked.patched(patch.clone(), Author::Operator)
        })
        .await
    }

    /// An operator makes one of the member's own uploads their avatar.
    pub async fn set_avatar(
        &self,
        actor: &Actor,
        id: MemberId,
        upload_id: MediaId,
        reason: &str,
    ) -> Result<ProfileView> {
        actor.caller.require(Permission::EditMembers)?;
        let own = jishi_media::find_own(&self.platform.db, id, &[upload_id]).await?;
        if !own.iter().any(|upload| upload.is_image()) {
            return Err(Error::invalid("file", errors::not_an_image()));
        }
        let url = self.rules.media_urls.of(upload_id, Variant::Original);
        let decide = |locked: &LockedProfile| {
            Ok(locked.change_to(Fields { avatar_url: Some(url.clone()), ..locked.profile.fields.clone() }))
        };
        self.edit(actor, id, Precondition::Any, Some(reason), decide).await
    }

    /// A member deactivates or reactivates themselves.
    pub async fn set_own_status(
        &self,
        actor: &Actor,
        id: MemberId,
        request: OwnStatus,
    ) -> Result<ProfileView> {
        actor.caller.require_self(id)?;
        let mut problems = Problems::new(&request.unknown);
        let status = problems.required_with("status", request.status, |status| {
            rules::status_among(status, &[MemberStatus::Active, MemberStatus::Deactivated])
        });
        let status = problems.finish_with(|| status)?;
        let decide = |locked: &LockedProfile| {
            Ok(locked.change_to(Fields {
                status,
                has_left: status == MemberStatus::Deactivated,
                ..locked.profile.fields.clone()
            }))
        };
        self.edit(actor, id, Precondition::Any, None, decide).await
    }

    /// For rows that were changed by hand. Caches drop only older versions, so this makes a new one.
    pub async fn evict(&self, actor: &Actor, id: MemberId, reason: Reason) -> Result<ProfileView> {
        actor.caller.require(Permission::EditMembers)?;
        let decide = |LockedProfile { context, profile }: &LockedProfile| {
            let mut change = context.next_version(profile, profile.fields.clone());
            change.action = "profile.evicted";
            Ok(Some(change))
        };
        self.edit(actor, id, Precondition::Any, Some(&reason.check()?), decide).await
    }

    /// Locks the profile, and saves the change that `decide` makes of it.
    pub(crate) async fn edit(
        &self,
        actor: &Actor,
        id: MemberId,
        expected: Precondition,
        reason: Option<&str>,
        decide: impl Fn(&LockedProfile) -> Result<Option<Change>> + Sync,
    ) -> Result<ProfileView> {
        let audience = if actor.caller.is(id) { Audience::Own } else { Audience::Trusted };
        let edited = retrying(|| async {
            let mut write = self.platform.write().await?;
            let locked = self.lock(&mut write, id).await?;
            locked.refuse_if_banned(actor)?;
            expected.check(locked.profile.version)?;
            let Some(change) = decide(&locked)? else {
                return Ok(locked.context.view(&locked.profile, audience, None));
            };
            if actor.caller.is(id) {
                avatar::require_own(
                    &mut write,
                    &self.rules.media_urls,
                    change.before.as_ref(),
                    &change.after,
                )
                .await?;
                self.platform.limits.acquire_in(&mut write, &[OWN_EDIT_LIMIT.for_subject(id)]).await?;
            }
            locked.context.save(&mut write, slice::from_ref(&change), actor, reason).await?;
            write.commit().await.map(|()| locked.context.view(&change.after, audience, None))
        });
        edited.await.map_err(Error::edit_conflict_if_contended)
    }
}
