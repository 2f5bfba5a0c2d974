use jishi_kernel::input::{Edit, Field, Invalid, Problems};
use jishi_kernel::{Actor, Error, MemberId, Permission, Precondition, Result};
use jishi_platform::db::retrying;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::change::{self, Change};
use crate::view::Audience;
use crate::{Profile, ProfilePatch, ProfileView, Profiles, Status, store};

#[derive(Clone, Deserialize, ToSchema)]
pub struct OperatorProfilePatch {
    /// `disabled` bans the member, and `active` restores them.
    #[serde(default)]
    #[schema(value_type = Status, required = false)]
    status: Field<Status>,
    #[serde(flatten)]
    fields: ProfilePatch,
}

struct Request<'a> {
    actor: &'a Actor,
    id: MemberId,
    expected: Precondition,
    patch: OperatorProfilePatch,
    reason: Option<String>,
}

impl Profiles {
    pub async fn edit_own(
        &self,
        actor: &Actor,
        id: MemberId,
        expected: Precondition,
        mut patch: ProfilePatch,
    ) -> Result<ProfileView> {
        actor.caller.require_self(id)?;
        if let Field::Null = patch.nickname {
            patch.nickname = Field::Bad(Invalid::new("required", "cannot be cleared"));
        }
        let patch = OperatorProfilePatch { status: Field::Absent, fields: patch };
        self.edit(Request { actor, id, expected, patch, reason: None }).await
    }

    pub async fn edit_as_operator(
        &self,
        actor: &Actor,
        id: MemberId,
        expected: Precondition,
        edit: Edit<OperatorProfilePatch>,
    ) -> Result<ProfileView> {
        actor.caller.require(Permission::EditMembers)?;
        let (reason, patch) = edit.check()?;
        self.edit(Request { actor, id, expected, patch, reason: Some(reason) }).await
    }

    async fn edit(&self, request: Request<'_>) -> Result<ProfileView> {
        match retrying(|| self.merge_into_fresh_row(&request)).await {
            Err(Error::Contended(_)) => Err(Error::conflict(
                "edit_conflict",
                "other edits kept this profile busy; nothing was changed",
            )),
            outcome => outcome.map(|profile| self.view(&profile, Audience::Trusted)),
        }
    }

    async fn merge_into_fresh_row(&self, request: &Request<'_>) -> Result<Profile> {
        let clock = &self.platform.clock;
        let mut write = self.platform.write().await?;
        // Locked, so that edits at the same moment take turns instead of using up their retries.
        let old: Profile =
            write.one(store::select([request.id]).for_update()).await?.ok_or(Error::NotFound("member"))?;
        request.expected.check(old.version)?;
        let mut problems = Problems::default();
        let OperatorProfilePatch { status, fields } = request.patch.clone();
        let status = problems.replacement("status", status, |status| match status {
            Status::Active | Status::Disabled => Ok(status),
            _ => Err(Invalid::new("not_a_choice", "must be active or disabled")),
        });
        let fields = fields.merge(&old.fields, &self.rules, clock.now(), &mut problems);
        problems.finish()?;

        let Some(change) = Change::edit(&old, fields, status.unwrap_or(old.status), clock) else {
            return Ok(old);
        };
        change::save(&mut write, std::slice::from_ref(&change), request.actor, request.reason.as_deref())
            .await?;
        write.commit().await.map(|()| change.after)
    }
}
