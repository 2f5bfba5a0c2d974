//! Changing one profile: by its member, by an operator, or along with its account.

use std::slice;
use std::time::Duration;

use jishi_kernel::input::{Edit, Field, Invalid, Problems, Reason, Unknown};
use jishi_kernel::{Actor, Error, MemberId, Permission, Precondition, Result};
use jishi_platform::Write;
use jishi_platform::db::retrying;
use jishi_platform::limits::Limit;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::change::Change;
use crate::model::Fields;
use crate::patch::{Author, StaffPatch};
use crate::view::Audience;
use crate::{Profile, ProfilePatch, ProfileView, Profiles, Rulebook, Status, bulk, store};

const OWN_EDITS: Limit =
    Limit { name: "profile_edit", what: "edits of your profile", most: 10, window: Duration::from_secs(60) };

#[derive(Deserialize, ToSchema)]
pub struct OwnStatus {
    /// `deactivated` or `active`.
    #[serde(default)]
    #[schema(value_type = Status, required)]
    status: Field<Status>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

/// A profile that a write has locked, and that is not erased.
pub struct Locked {
    pub(crate) rulebook: Rulebook,
    pub profile: Profile,
}

impl Locked {
    /// The cached status that let the member in may be from before the ban.
    fn refuse_if_banned(&self, actor: &Actor) -> Result<()> {
        match actor.caller.is(self.profile.id) && self.profile.fields.status == Status::Disabled {
            true => Err(Error::Forbidden("this member is disabled".into())),
            false => Ok(()),
        }
    }

    pub(crate) fn patched(&self, patch: StaffPatch, author: Author) -> Result<Option<Change>> {
        let mut problems = Problems::default();
        let fields = patch.merge(&self.profile.fields, author, &self.rulebook, &mut problems);
        problems.finish().map(|()| self.becoming(fields))
    }

    pub(crate) fn becoming(&self, fields: Fields) -> Option<Change> {
        self.rulebook.change(&self.profile, fields)
    }

    /// For a write that changes the member's account.
    pub async fn set_has_phone(
        &self,
        write: &mut Write,
        has_phone: bool,
        actor: &Actor,
        reason: Option<&str>,
    ) -> Result<()> {
        let change = self.becoming(Fields { has_phone, ..self.profile.fields.clone() });
        self.rulebook.save(write, change.as_slice(), actor, reason).await
    }

    /// Leaves a tombstone: the id, the times and the status.
    pub async fn erase(&self, write: &mut Write, actor: &Actor, reason: Option<&str>) -> Result<()> {
        self.refuse_if_banned(actor)?;
        write.execute(bulk::scrub(self.profile.id)).await?;
        let mut change =
            self.rulebook.next_version(&self.profile, Fields { status: Status::Erased, ..Fields::default() });
        change.action = "profile.erased";
        self.rulebook.save(write, &[change], actor, reason).await
    }
}

impl Profiles {
    /// Edits at the same moment take turns here, instead of using up their retries.
    pub async fn lock(&self, write: &mut Write, id: MemberId) -> Result<Locked> {
        let rulebook = self.pinned_rulebook(write).await?;
        let profile: Profile =
            write.one(store::select([id]).for_update()).await?.ok_or(jishi_kernel::errors::no_member())?;
        profile.fields.status.require_not_erased().map(|()| Locked { rulebook, profile })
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

    /// Leaving for a while, and coming back.
    pub async fn set_own_status(
        &self,
        actor: &Actor,
        id: MemberId,
        request: OwnStatus,
    ) -> Result<ProfileView> {
        actor.caller.require_self(id)?;
        let mut problems = Problems::new(&request.unknown);
        let status = problems.required_with("status", request.status, |status| match status {
            Status::Active | Status::Deactivated => Ok(status),
            _ => Err(Invalid::new("not_a_choice", "must be active or deactivated")),
        });
        let status = problems.finish_with(|| status)?;
        let decide = |locked: &Locked| {
            Ok(locked.becoming(Fields {
                status,
                has_left: status == Status::Deactivated,
                ..locked.profile.fields.clone()
            }))
        };
        self.edit(actor, id, Precondition::Any, None, decide).await
    }

    /// For rows that were changed by hand. Caches drop only older versions, so this makes a new one.
    pub async fn evict(&self, actor: &Actor, id: MemberId, reason: Reason) -> Result<ProfileView> {
        actor.caller.require(Permission::EditMembers)?;
        let decide = |Locked { rulebook, profile }: &Locked| {
            let mut change = rulebook.next_version(profile, profile.fields.clone());
            change.action = "profile.evicted";
            Ok(Some(change))
        };
        self.edit(actor, id, Precondition::Any, Some(&reason.check()?), decide).await
    }

    /// Lets `decide` make a change of the fresh row.
    pub(crate) async fn edit(
        &self,
        actor: &Actor,
        id: MemberId,
        expected: Precondition,
        reason: Option<&str>,
        decide: impl Fn(&Locked) -> Result<Option<Change>> + Sync,
    ) -> Result<ProfileView> {
        let audience = if actor.caller.is(id) { Audience::Own } else { Audience::Trusted };
        let edited = retrying(|| async {
            let mut write = self.platform.write().await?;
            let locked = self.lock(&mut write, id).await?;
            locked.refuse_if_banned(actor)?;
            expected.check(locked.profile.version)?;
            let Some(change) = decide(&locked)? else {
                return Ok(locked.rulebook.view(&locked.profile, audience, None));
            };
            if actor.caller.is(id) {
                change.require_own_avatar(&mut write, &self.rules.media_urls).await?;
                self.platform.limits.take_within(&mut write, &[OWN_EDITS.of(id)]).await?;
            }
            locked.rulebook.save(&mut write, slice::from_ref(&change), actor, reason).await?;
            write.commit().await.map(|()| locked.rulebook.view(&change.after, audience, None))
        });
        edited.await.map_err(Error::edit_conflict_if_contended)
    }
}
