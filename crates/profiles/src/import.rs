//! What imports and exports need. An import follows the same rules as any other write.

use std::collections::HashMap;

use jishi_kernel::input::{Field, FieldType, Invalid, Problems};
use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{Id, MemberId, Result, boxed};
use jishi_platform::db::{Database, Reader};

use crate::change::Change;
use crate::context::ProfileContext;
use crate::model::{Fields, MemberStatus, Profile};
use crate::patch::{Author, ProfilePatch, StaffPatch};
use crate::rules::Nickname;
use crate::{errors, store};

/// Those members of a batch who exist already.
pub struct ExistingProfiles(HashMap<MemberId, Profile>);

impl ExistingProfiles {
    pub async fn load(reader: &mut Reader<'_>, ids: impl IntoIterator<Item = MemberId>) -> Result<Self> {
        let profiles: Vec<Profile> = reader.all(store::select(&Vec::from_iter(ids))).await?;
        Ok(Self(profiles.into_iter().map(|profile| (profile.id, profile)).collect()))
    }

    pub fn has(&self, id: MemberId) -> bool {
        self.0.contains_key(&id)
    }

    /// `None` if the member is already as given. The change must not be saved if there are problems.
    /// A nickname that breaks a rule is kept, if it fits, and the rule is returned.
    pub fn merge(
        &self,
        id: MemberId,
        mut patch: ProfilePatch,
        has_phone: bool,
        context: &ProfileContext,
        problems: &mut Problems,
    ) -> (Option<Change>, Option<Invalid>) {
        let old = self.0.get(&id);
        let blank = Fields::default();
        let old_fields = old.map_or(&blank, |old| &old.fields);
        let new_name =
            patch.nickname.given().filter(|name| Some(*name) != old_fields.nickname.as_ref()).cloned();
        let broken_rule = new_name
            .clone()
            .and_then(|name| {
                Nickname::check(name).and_then(|name| context.check_nickname(name, Author::System)).err()
            })
            .filter(|rule| rule.code != "too_long");
        if broken_rule.is_some() {
            patch.nickname = Field::Absent;
        }
        let mut fields = StaffPatch::from(patch).merge(old_fields, Author::System, context, problems);
        if broken_rule.is_some() {
            fields.nickname = new_name;
        }
        if fields.status == MemberStatus::Erased {
            problems.add("user_id", errors::names_erased_member());
        }
        let fields = Fields { has_phone, ..fields };
        let change = match old {
            Some(old) => context.change(old, fields),
            None => Some(Change { is_imported: true, ..context.creation(id, fields) }),
        };
        (change, broken_rule)
    }
}

/// The members after `page.last`, by id.
#[boxed]
pub async fn page_of_all(db: &Database, page: PageRequest) -> Result<Page<Profile>> {
    let ids: Vec<MemberId> =
        db.all(store::select_ids_after(page.last.unwrap_or(0), page.rows_to_fetch())).await?;
    let mut profiles: Vec<Profile> = db.all(store::select(&ids)).await?;
    profiles.sort_by_key(|profile| profile.id);
    Ok(page.page(profiles, |profile| profile.id.get()))
}
