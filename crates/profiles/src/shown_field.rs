//! The fields of a profile that a content check reads before others see them.

use jishi_kernel::input::{Choice, Field};
use jishi_kernel::{Actor, Caller, Result, boxed};
use jishi_media::Holder;
use jishi_platform::Write;
use jishi_platform::db::Column;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

use crate::edit::LockedProfile;
use crate::model::{Fields, MemberStatus};
use crate::patch::{Author, ProfilePatch};
use crate::{avatar, errors};

/// As many as there can be former avatars, whose list they share.
const MAX_KEPT_UPLOADS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, Choice, Column, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum ShownField {
    Nickname = 1,
    Signature = 2,
    AvatarUrl = 3,
}

impl ShownField {
    pub fn name(self) -> &'static str {
        match self {
            Self::Nickname => "nickname",
            Self::Signature => "signature",
            Self::AvatarUrl => "avatar_url",
        }
    }

    pub(crate) fn of(self, fields: &Fields) -> Option<&String> {
        match self {
            Self::Nickname => fields.nickname.as_ref(),
            Self::Signature => fields.signature.as_ref(),
            Self::AvatarUrl => fields.avatar_url.as_ref(),
        }
    }
}

impl ProfilePatch {
    /// Whether it sets or clears the field.
    pub fn names(&self, field: ShownField) -> bool {
        match field {
            ShownField::Nickname => !self.nickname.is_absent(),
            ShownField::Signature => !self.signature.is_absent(),
            ShownField::AvatarUrl => !self.avatar_url.is_absent(),
        }
    }

    pub fn leave_out(&mut self, field: ShownField) {
        match field {
            ShownField::Nickname => self.nickname = Field::Absent,
            ShownField::Signature => self.signature = Field::Absent,
            ShownField::AvatarUrl => self.avatar_url = Field::Absent,
        }
    }
}

#[boxed]
impl LockedProfile {
    /// Stores a value that was held, as the member's own edit and with the rules of one.
    pub async fn set_shown_field(&self, write: &mut Write, field: ShownField, value: &str) -> Result<()> {
        if self.profile.fields.status == MemberStatus::Disabled {
            return Err(errors::member_disabled());
        }
        let mut patch = ProfilePatch::default();
        match field {
            ShownField::Nickname => patch.nickname = Field::Set(value.to_owned()),
            ShownField::Signature => patch.signature = Field::Set(value.to_owned()),
            ShownField::AvatarUrl => patch.avatar_url = Field::Set(value.to_owned()),
        }
        let Some(change) = self.patched(patch.into(), Author::Member)? else { return Ok(()) };
        avatar::require_own(write, &self.context.rules.media_urls, change.before.as_ref(), &change.after)
            .await?;
        let member = Actor { caller: Caller::Member(self.profile.id), address: None };
        self.context.save(write, std::slice::from_ref(&change), &member, None).await
    }

    /// Keeps the upload of a held avatar from being deleted as unused. It stays private, as a former avatar does.
    pub async fn keep_held_avatar(&self, write: &mut Write, url: &str) -> Result<()> {
        let Some(upload_id) = jishi_media::id_in_url(url) else { return Ok(()) };
        let id = self.profile.id;
        let now = write.now();
        let mut kept = Holder::FormerAvatars.of(id).ids(write).await?;
        kept.retain(|other| *other != upload_id);
        kept.insert(0, upload_id);
        kept.truncate(MAX_KEPT_UPLOADS);
        Holder::FormerAvatars.of(id).hold(write, id, &kept, now).await?;
        Ok(())
    }
}
