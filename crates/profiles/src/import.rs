//! Taking in many members at once, under the same rules as any other write.

use std::collections::HashMap;

use jishi_kernel::input::{Invalid, Problems};
use jishi_kernel::{MemberId, Result};
use jishi_platform::db::Reader;

use crate::change::Change;
use crate::model::Fields;
use crate::patch::{Author, StaffPatch};
use crate::{Profile, ProfilePatch, Rulebook, Status, store};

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
        has_phone: bool,
        rulebook: &Rulebook,
        problems: &mut Problems,
    ) -> Option<Change> {
        let (old, blank) = (self.0.get(&id), Fields::default());
        let fields = StaffPatch::from(patch).merge(
            old.map_or(&blank, |old| &old.fields),
            Author::System,
            rulebook,
            problems,
        );
        if fields.status == Status::Erased {
            problems.add("user_id", Invalid::new("member_erased", "names a member who has been erased"));
        }
        let fields = Fields { has_phone, ..fields };
        match old {
            Some(old) => rulebook.change(old, fields),
            None => Some(rulebook.creation(id, fields)),
        }
    }
}
