use jishi_kernel::input::{Field, Invalid, Problems};
use jishi_kernel::{Actor, Error, MemberId, Permission, Result};
use jishi_platform::db::retrying;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::change::{self, Change};
use crate::model::Fields;
use crate::view::Audience;
use crate::{ProfilePatch, ProfileView, Profiles};

/// `nickname` is required.
#[derive(Debug, Deserialize, ToSchema)]
#[schema(example = json!({"nickname": "阿木"}))]
pub struct NewMember {
    /// The member's id in your own system. Generated if absent.
    #[serde(default)]
    #[schema(value_type = Option<MemberId>)]
    id: Field<MemberId>,
    #[serde(flatten)]
    fields: ProfilePatch,
}

impl Profiles {
    pub async fn create(&self, actor: &Actor, new: NewMember) -> Result<ProfileView> {
        actor.caller.require(Permission::CreateMembers)?;
        let now = self.platform.clock.now();
        let mut problems = Problems::default();
        let id = problems.optional("id", new.id, Ok);
        if matches!(new.fields.nickname, Field::Absent | Field::Null) {
            problems.add("nickname", Invalid::required());
        }
        let fields = new.fields.merge(&Fields::default(), &self.rules, now, &mut problems);
        problems.finish()?;

        let changes = [Change::creation(id.map_or_else(|| self.platform.ids.next(), Ok)?, fields, now)];
        let stored = retrying(|| async {
            let mut write = self.platform.write().await?;
            change::save(&mut write, &changes, actor, None).await?;
            write.commit().await
        });
        match stored.await {
            Err(Error::Duplicate) => Err(Error::conflict("already_exists", "a member with this id exists")),
            outcome => outcome.map(|()| self.view(&changes[0].after, Audience::Trusted)),
        }
    }
}
