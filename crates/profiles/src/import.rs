//! Taking in many members at once, under the same rules as any other write.

use std::collections::HashMap;

use jishi_kernel::input::Problems;
use jishi_kernel::{Clock, MemberId, Result};
use jishi_platform::db::Reader;

use crate::change::Change;
use crate::model::Fields;
use crate::{Profile, ProfilePatch, Rules, store};

/// Those members of a batch who exist already.
pub struct Existing(HashMap<MemberId, Profile>);

impl Existing {
    pub async fn load(reader: &mut Reader<'_>, ids: impl IntoIterator<Item = MemberId>) -> Result<Self> {
        let profiles: Vec<Profile> = reader.all(store::select(ids)).await?;
        Ok(Self(profiles.into_iter().map(|profile| (profile.id, profile)).collect()))
    }

    pub fn has(&self, id: MemberId) -> bool {
        self.0.contains_key(&id)
    }

    /// `None` if the member is already as given. The change is not to be saved if there are problems.
    pub fn draft(
        &self,
        id: MemberId,
        patch: ProfilePatch,
        rules: &Rules,
        clock: &Clock,
        problems: &mut Problems,
    ) -> Option<Change> {
        let now = clock.now();
        match self.0.get(&id) {
            None => Some(Change::creation(id, patch.merge(&Fields::default(), rules, now, problems), now)),
            Some(old) => Change::edit(old, patch.merge(&old.fields, rules, now, problems), old.status, clock),
        }
    }
}
