//! One change to a profile, and how it is stored with its indexes, its event and its audit record.

use jishi_kernel::{Actor, MemberId, Result};
use jishi_platform::Write;
use jishi_platform::audit::{Audit, difference};
use jishi_platform::cache::Invalidation;
use jishi_platform::outbox::NewEvent;
use serde_json::{Map, Value, json};

use crate::completeness::{self, Shift};
use crate::model::{Fields, Profile, Status};
use crate::rulebook::Rulebook;
use crate::{store, terms};

pub struct Change {
    /// `None` for a new member.
    pub(crate) before: Option<Profile>,
    pub after: Profile,
    /// As the audit record names it.
    pub(crate) action: &'static str,
}

impl Rulebook {
    pub(crate) fn score(&self, fields: &Fields) -> i64 {
        completeness::judge(&self.schema, fields, &self.extra(fields)).0
    }

    pub(crate) fn creation(&self, id: MemberId, fields: Fields) -> Change {
        let (completeness, now) = (self.score(&fields), self.now);
        let after = Profile { id, fields, completeness, version: 1, created_at: now, updated_at: now };
        Change { before: None, after, action: "profile.created" }
    }

    /// `None` if nothing differs: then there is no new version, and no event.
    pub(crate) fn change(&self, old: &Profile, fields: Fields) -> Option<Change> {
        (fields != old.fields).then(|| self.next_version(old, fields))
    }

    pub(crate) fn next_version(&self, old: &Profile, fields: Fields) -> Change {
        // The events of one member are ordered by it, whichever instance's clock runs ahead.
        let updated_at = self.now.after(old.updated_at);
        let after = Profile {
            completeness: self.score(&fields),
            fields,
            version: old.version + 1,
            updated_at,
            ..*old
        };
        Change { before: Some(old.clone()), after, action: "profile.changed" }
    }

    /// The rulebook must be pinned by `write`, and the profiles that exist locked.
    pub async fn save(
        &self,
        write: &mut Write,
        changes: &[Change],
        actor: &Actor,
        reason: Option<&str>,
    ) -> Result<()> {
        let after = |is_wanted: fn(&Change) -> bool| -> Vec<&Profile> {
            changes.iter().filter(|change| is_wanted(change)).map(|change| &change.after).collect()
        };
        store::insert(write, &after(|change| change.before.is_none())).await?;
        for profile in after(|change| change.before.is_some()) {
            store::update(write, profile).await?;
        }
        let extended = after(Change::touches_extension_or_terms);
        store::replace_extensions(write, &extended, self).await?;
        terms::replace(write, &extended, self).await?;
        let mut shift = Shift::default();
        for change in changes {
            shift.count(change.before.as_ref(), &change.after);
            change.hold_avatar(write).await?;
            change.record(write, actor, reason);
        }
        shift.save(write, self.now).await
    }
}

impl Change {
    /// The names of the fields that it changes.
    pub fn fields(&self) -> Vec<String> {
        let old = self.before.as_ref().map(|before| before.fields.flattened()).unwrap_or_default();
        difference(&old, &self.after.fields.flattened()).1.into_iter().map(|(name, _)| name).collect()
    }

    fn touches_extension_or_terms(&self) -> bool {
        let new = &self.after.fields;
        match self.before.as_ref().map(|before| &before.fields) {
            None => terms::may_have_any(new),
            // A new version of the same fields is an eviction, after rows were changed by hand.
            Some(old) => {
                old == new
                    || (&old.extra, &old.operator_tags, old.status)
                        != (&new.extra, &new.operator_tags, new.status)
            }
        }
    }

    fn record(&self, write: &mut Write, actor: &Actor, reason: Option<&str>) {
        let (profile, blank) = (&self.after, Fields::default());
        let old = self.before.as_ref().map_or(&blank, |before| &before.fields);
        let (before, after) = difference(&old.flattened(), &profile.fields.flattened());
        write.emit(
            self.event(after.keys().map(String::as_str).collect()).invalidating(Invalidation::of(profile)),
        );
        let (before, after) = match (&self.before, profile.fields.status) {
            (_, Status::Erased) => {
                let data = json!({"member_id": profile.id, "version": profile.version});
                write.emit(NewEvent::new(
                    "jishi.profile.erased",
                    subject(profile.id),
                    profile.updated_at,
                    data,
                ));
                (Value::Null, Value::Null)
            }
            (None, _) => (Value::Null, nested(after)),
            (Some(_), _) => (nested(before), nested(after)),
        };
        let (member_id, version, reason) =
            (Some(profile.id), Some(profile.version), reason.map(str::to_owned));
        write.audit(Audit {
            member_id,
            version,
            reason,
            before,
            after,
            ..Audit::new(actor, self.action, subject(profile.id))
        });
    }

    fn event(&self, mut names: Vec<&str>) -> NewEvent {
        let Profile { id, version, updated_at, .. } = self.after;
        let kind = if self.before.is_some() { "jishi.profile.changed" } else { "jishi.profile.created" };
        let naming = |names: &[&str]| {
            NewEvent::new(
                kind,
                subject(id),
                updated_at,
                json!({"member_id": id, "version": version, "fields": names}),
            )
        };
        Some(naming(&names)).filter(NewEvent::is_small).unwrap_or_else(|| {
            names.iter_mut().filter(|name| name.starts_with("extra.")).for_each(|name| *name = "extra");
            names.dedup();
            naming(&names)
        })
    }
}

pub fn subject(id: MemberId) -> String {
    format!("members/{id}")
}

/// Undoes [`Fields::flattened`].
fn nested(flat: Map<String, Value>) -> Value {
    let mut object = json!({});
    for (name, value) in flat {
        match name.strip_prefix("extra.") {
            Some(key) => object["extra"][key] = value,
            None => object[name] = value,
        }
    }
    object
}
