use jishi_kernel::input::{Field, Invalid, Problems};
use jishi_kernel::{MemberId, Result};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::change::Change;
use crate::model::Fields;
use crate::{ProfilePatch, Profiles};

/// `nickname` is required.
#[derive(Clone, Deserialize, ToSchema)]
pub struct NewProfile {
    /// The member's id in your own system. Generated if absent.
    #[serde(default)]
    #[schema(value_type = Option<MemberId>)]
    id: Field<MemberId>,
    #[serde(flatten)]
    fields: ProfilePatch,
}

impl Profiles {
    /// The change is not to be saved if there are problems.
    pub fn draft(&self, new: NewProfile, problems: &mut Problems) -> Result<Change> {
        let now = self.platform.clock.now();
        let id = problems.optional("id", new.id, Ok).map_or_else(|| self.platform.ids.next(), Ok)?;
        if matches!(new.fields.nickname, Field::Absent | Field::Null) {
            problems.add("nickname", Invalid::required());
        }
        Ok(Change::creation(id, new.fields.merge(&Fields::default(), &self.rules, now, problems), now))
    }

    /// For a member who arrives by signing in.
    pub fn draft_blank(&self) -> Result<Change> {
        Ok(Change::creation(self.platform.ids.next()?, Fields::default(), self.platform.clock.now()))
    }
}
