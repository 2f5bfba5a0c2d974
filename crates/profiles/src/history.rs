//! A profile's history, and the rollback to an earlier version.

use jishi_kernel::errors::no_member;
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, Error, MemberId, Permission, Precondition, Result, boxed};
use jishi_platform::audit::{self, Audit, AuditRecord, Rollback};
use serde_json::{Value, json};

use crate::change::subject;
use crate::edit::LockedProfile;
use crate::model::{Extra, Fields, Profile};
use crate::tags::{self, Tag};
use crate::view::ProfileView;
use crate::{Profiles, avatar, store};

#[boxed]
impl Profiles {
    /// Newest first.
    pub async fn history(
        &self,
        caller: &Caller,
        id: MemberId,
        query: PageQuery,
    ) -> Result<Page<AuditRecord>> {
        caller.require(Permission::ReadAudit)?;
        let page = query.check(STAFF_MAX_LIMIT)?;
        self.require(id).await?;
        audit::find(&self.platform.db, Some(id), Some(&subject(id)), &page).await
    }

    /// The status and the phone are not rolled back, so a rollback lifts no ban. An internal tag stays internal.
    pub async fn roll_back(
        &self,
        actor: &Actor,
        id: MemberId,
        expected: Precondition,
        request: Rollback,
    ) -> Result<ProfileView> {
        actor.caller.require(Permission::EditMembers)?;
        let (reason, version) = request.check()?;
        let latest: Profile = self.platform.db.one(store::select(&[id])).await?.ok_or_else(no_member)?;
        let replaced_values =
            audit::replaced_since(&self.platform.db, &subject(id), version, latest.version).await;
        let mut past = replaced_values.and_then(|replaced_values| {
            replaced_values.iter().try_fold(latest.fields, |past, before| undo(&past, before))
        });
        if let Ok(past) = &mut past
            && let Some(url) = &past.avatar_url
            && avatar::is_gone(&self.platform.db, &self.rules.media_urls, id, url).await?
        {
            past.avatar_url = None;
        }
        let decide = |locked: &LockedProfile| {
            let current = &locked.profile.fields;
            let mut past = past.clone()?;
            past.operator_tags.retain(|tag| tag.is_active_at(locked.context.now));
            for tag in &mut past.operator_tags {
                // A tag that is gone may have been made internal before it was removed.
                tag.is_shown &=
                    tags::find(&current.operator_tags, &tag.name).is_some_and(|held| held.is_shown);
            }
            let mut change = locked.change_to(Fields {
                status: current.status,
                has_left: current.has_left,
                has_phone: current.has_phone,
                ..past
            });
            change.iter_mut().for_each(|change| change.action = "profile.rolled_back");
            Ok(change)
        };
        self.edit(actor, id, expected, Some(&reason), decide).await
    }
}

impl Profile {
    /// An audit record as its member may read it, or `None` if it is only about tags that they do not see.
    /// A tag that is internal now, or is gone, is also left out of the records from when it was shown.
    pub fn without_internal_tags(&self, mut audit: Audit) -> Option<Audit> {
        const KEY: &str = "operator_tags";
        let is_readable = |tag: &Tag| {
            tag.is_shown
                && tags::find(&self.fields.operator_tags, &tag.name).is_some_and(|held| held.is_shown)
        };
        let readable = |side: &Value| {
            let tags: Vec<Tag> = serde_json::from_value(side[KEY].clone()).unwrap_or_default();
            Vec::from_iter(tags.into_iter().filter(is_readable))
        };
        if audit.after.get(KEY).is_none() {
            return Some(audit);
        }
        let is_unchanged = readable(&audit.before) == readable(&audit.after);
        for side in [&mut audit.before, &mut audit.after] {
            let tags = json!(readable(side));
            let Value::Object(fields) = side else { continue };
            if is_unchanged {
                fields.remove(KEY);
            } else {
                fields.insert(KEY.into(), tags);
            }
        }
        let is_empty = audit.before == json!({}) && audit.after == json!({});
        (!is_empty).then_some(audit)
    }
}

fn undo(fields: &Fields, before: &Value) -> Result<Fields> {
    let entries = |object: &Value| object.as_object().cloned().unwrap_or_default();
    let mut core = entries(&json!(fields));
    let mut extra = fields.extra.values();
    core.extend(entries(before));
    extra.extend(entries(&before["extra"]));
    extra.retain(|_, value| !value.is_null());
    let core = serde_json::from_value(core.into())
        .map_err(|_| Error::internal("an audit record does not fit a profile"))?;
    Ok(Fields { extra: Extra::new(&extra), ..core })
}
