//! A member's edit of their profile. A new nickname or signature is checked during the request. What has not passed by
//! its end is held, and the profile keeps the old value.

use std::time::Duration;

use jishi_kernel::input::Problems;
use jishi_kernel::{Actor, Error, MemberId, Precondition, Result, boxed};
use jishi_media::{UploadView, id_in_url};
use jishi_platform::db::{Table, retrying};
use jishi_platform::limits::RateLimit;
use jishi_profiles::{ProfilePatch, ProfileView, PublicExtra, PublicValues, ShownField};
use jishi_wechat::api::Scene;
use strum::VariantArray;

use super::errors;
use super::service::{ContentChecks, Outcome};
use super::store::{CheckRow, FieldRow, HeldFieldStatus, TargetKind};

/// The profile's own limit counts only the edits that are stored.
const CHECKED_EDITS: RateLimit = RateLimit {
    name: "profile_check",
    what: "edits of your profile",
    max_uses: 10,
    window: Duration::from_secs(60),
};

struct Hold {
    field: ShownField,
    value: String,
    status: HeldFieldStatus,
}

#[boxed]
impl ContentChecks {
    pub async fn edit_own_profile(
        &self,
        actor: &Actor,
        id: MemberId,
        expected: Precondition,
        mut patch: ProfilePatch,
    ) -> Result<ProfileView> {
        actor.caller.require_self(id)?;
        if !self.is_on {
            return self.profiles.edit_own(actor, id, expected, patch).await;
        }
        let named = Vec::from_iter(ShownField::VARIANTS.iter().copied().filter(|field| patch.names(*field)));
        let values = self.profiles.new_public_values(id, &patch).await?;
        let holds = self.check_new_values(id, values).await?;
        for hold in &holds {
            patch.leave_out(hold.field);
        }
        if !named.is_empty() {
            // This comes first, so that an older value that waits cannot be published over the new one.
            retrying(|| self.replace_holds(id, &expected, &named, &holds)).await?;
        }
        self.profiles.edit_own(actor, id, expected, patch).await
    }

    /// Refuses a risky value. Returns those that must wait.
    async fn check_new_values(&self, id: MemberId, values: PublicValues) -> Result<Vec<Hold>> {
        if values.is_empty() {
            return Ok(Vec::new());
        }
        self.platform.limits.acquire(&[CHECKED_EDITS.for_subject(id)]).await?;
        let writer = self.writer(id).await?;
        let check_text = async |text: &str| match &writer {
            // After a failure, the worker tries a held value again.
            Some(writer) => self.check_text(writer, Scene::Profile, text).await.unwrap_or(Outcome::Waiting),
            None => Outcome::Doubtful,
        };
        let mut problems = Problems::default();
        // Extension fields have no queue, so a public one is stored only if it passes during the request.
        for (path, value) in values.extra {
            let outcome = match value {
                PublicExtra::Text(text) => check_text(&text).await,
                PublicExtra::Url => Outcome::Doubtful,
            };
            match outcome {
                Outcome::Passed => {}
                Outcome::Waiting => return Err(errors::check_unavailable()),
                Outcome::Doubtful => problems.add(&path, errors::unchecked_field()),
                Outcome::Risky => problems.add(&path, errors::risky_field()),
            }
        }
        let mut holds = Vec::new();
        for (field, value) in values.shown {
            let outcome = match field {
                ShownField::AvatarUrl => self.avatar_upload(id, &value).await.map(|_| Outcome::Waiting)?,
                ShownField::Nickname | ShownField::Signature => check_text(&value).await,
            };
            match outcome {
                Outcome::Passed => {}
                Outcome::Waiting => holds.push(Hold { field, value, status: HeldFieldStatus::Checking }),
                Outcome::Doubtful => holds.push(Hold { field, value, status: HeldFieldStatus::InReview }),
                Outcome::Risky => problems.add(field.name(), errors::risky_field()),
            }
        }
        problems.finish().map(|()| holds)
    }

    /// What the member sent last for a field counts, so each of `named` loses any other value that waits.
    async fn replace_holds(
        &self,
        member_id: MemberId,
        expected: &Precondition,
        named: &[ShownField],
        holds: &[Hold],
    ) -> Result<()> {
        let mut write = self.platform.write().await?;
        let locked = self.profiles.lock(&mut write, member_id).await?;
        expected.check(locked.profile.version)?;
        let earlier: Vec<FieldRow> =
            write.all(FieldRow::select().and_eq(FieldRow::MEMBER_ID, member_id)).await?;
        let is_repeat = |row: &FieldRow, hold: &Hold| {
            row.field == hold.field && row.value == hold.value && row.status != HeldFieldStatus::Rejected
        };
        for row in &earlier {
            if named.contains(&row.field) && !holds.iter().any(|hold| is_repeat(row, hold)) {
                write.execute(FieldRow::delete().and_eq(FieldRow::ID, row.id)).await?;
            }
        }
        let now = write.now();
        for hold in holds {
            if earlier.iter().any(|row| is_repeat(row, hold)) {
                continue;
            }
            let row = FieldRow {
                id: self.platform.ids.next_raw()?,
                member_id,
                field: hold.field,
                value: hold.value.clone(),
                status: hold.status,
                created_at: now,
                updated_at: now,
            };
            write.insert_row(&row).await?;
            if row.field == ShownField::AvatarUrl {
                locked.keep_held_avatar(&mut write, &row.value).await?;
            }
            if row.status == HeldFieldStatus::Checking {
                write.insert_row(&CheckRow::new(TargetKind::Field, row.id, now)).await?;
            }
        }
        write.commit().await
    }

    /// Makes the value public, unless it was rejected or replaced since `row` was read. Returns whether it did.
    pub(super) async fn apply_field(&self, row: &FieldRow) -> Result<bool> {
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let locked = self.profiles.lock(&mut write, row.member_id).await?;
            let delete = FieldRow::delete().and_eq(FieldRow::ID, row.id).and_compare(
                FieldRow::STATUS,
                "<>",
                HeldFieldStatus::Rejected,
            );
            if write.execute(delete).await? == 0 {
                return Ok(false);
            }
            locked.set_shown_field(&mut write, row.field, &row.value).await?;
            write.commit().await.map(|()| true)
        })
        .await
    }

    /// `None` for a URL on another host. Refuses an upload that is not an image of the member's.
    pub(super) async fn avatar_upload(&self, member_id: MemberId, url: &str) -> Result<Option<UploadView>> {
        let is_here = self.media.urls.canonical(url).as_deref() == Some(url);
        let Some(id) = id_in_url(url).filter(|_| is_here) else { return Ok(None) };
        match self.media.own(member_id, &[id]).await?.pop().filter(|upload| upload.is_image()) {
            Some(upload) => Ok(Some(self.media.view_for_owner(&upload))),
            None => Err(Error::invalid("avatar_url", jishi_profiles::errors::not_own_image())),
        }
    }
}
