use jishi_kernel::input::{Field, Problems};
use jishi_kernel::{Caller, MemberId, Permission, Result};
use jishi_platform::Ids;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::change::Change;
use crate::model::Fields;
use crate::patch::{Author, StaffPatch};
use crate::rulebook::Rulebook;

/// `nickname` is required.
#[derive(Clone, Deserialize, ToSchema)]
pub struct NewProfile {
    /// The member's id in your own system. Generated if absent.
    #[serde(default)]
    #[schema(value_type = Option<MemberId>)]
    id: Field<MemberId>,
    #[serde(flatten)]
    patch: StaffPatch,
}

impl NewProfile {
    pub fn id(&self, ids: &Ids, problems: &mut Problems) -> Result<MemberId> {
        problems.optional_with("id", self.id.clone(), Ok).map_or_else(|| ids.next(), Ok)
    }
}

impl Rulebook {
    /// The change is not to be saved if there are problems.
    pub fn draft(
        &self,
        caller: &Caller,
        id: MemberId,
        new: &NewProfile,
        has_phone: bool,
        problems: &mut Problems,
    ) -> Change {
        if matches!(new.patch.fields.nickname, Field::Absent | Field::Null) {
            problems.add("nickname", jishi_kernel::errors::required());
        }
        let author = if caller.may(Permission::EditMembers) { Author::Operator } else { Author::System };
        self.creation(
            id,
            new.patch.clone().merge(&Fields { has_phone, ..Fields::default() }, author, self, problems),
        )
    }

    /// For a member who arrives by signing in.
    pub fn draft_blank(&self, id: MemberId, has_phone: bool) -> Change {
        self.creation(id, Fields { has_phone, ..Fields::default() })
    }
}
