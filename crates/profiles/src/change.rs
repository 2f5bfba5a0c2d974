//! One change to a profile, and how it is stored with its indexes, its event and its audit record.

use jishi_events::{Event, ProfileChanged, ProfileCreated, ProfileData, ProfileErased};
use jishi_kernel::{Actor, MemberId, Result, boxed};
use jishi_platform::Write;
use jishi_platform::audit::{Audit, difference};
use jishi_platform::cache::Invalidation;
use jishi_platform::outbox::NewEvent;
use serde_json::{Map, Value, json};

use crate::context::ProfileContext;
use crate::model::{Fields, MemberStatus, Profile};
use crate::score_counts::ScoreCountDelta;
use crate::{avatar, store, terms};

pub struct Change {
    /// `None` for a new member.
    pub(crate) before: Option<Profile>,
    pub after: Profile,
    /// As the audit record names it.
    pub(crate) action: &'static str,
    /// Whether an import creates the member.
    pub(crate) is_imported: bool,
}

#[boxed]
impl ProfileContext {
    pub(crate) fn creation(&self, id: MemberId, fields: Fields) -> Change {
        let completeness = self.score(&fields);
        let now = self.now;
        let after = Profile { id, fields, completeness, version: 1, created_at: now, updated_at: now };
        Change { before: None, after, action: "profile.created", is_imported: false }
    }

    /// `None` if nothing differs: then there is no new version, and no event.
    pub(crate) fn change(&self, old: &Profile, fields: Fields) -> Option<Change> {
        (fields != old.fields).then(|| self.next_version(old, fields))
    }

    pub(crate) fn next_version(&self, old: &Profile, fields: Fields) -> Change {
        // A member's events are ordered by this time, so it must rise even if another instance's clock is ahead.
        let updated_at = self.now.after(old.updated_at);
        let after = Profile {
            completeness: self.score(&fields),
            fields,
            version: old.version + 1,
            updated_at,
            ..*old
        };
        Change { before: Some(old.clone()), after, action: "profile.changed", is_imported: false }
    }

    /// The context must be pinned by `write`, and the profiles that exist must be locked.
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
        let mut delta = ScoreCountDelta::default();
        for change in changes {
            delta.count(change.before.as_ref(), &change.after);
            avatar::retain_uploads(write, change.before.as_ref(), &change.after).await?;
            change.record(write, actor, reason);
        }
        delta.save(write, self.now).await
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
        let profile = &self.after;
        let blank = Fields::default();
        let old = self.before.as_ref().map_or(&blank, |before| &before.fields);
        let (before, after) = difference(&old.flattened(), &profile.fields.flattened());
        write.emit(self.event(&after));
        write.invalidate(Invalidation::of(profile));
        let is_erasure = profile.fields.status == MemberStatus::Erased;
        if is_erasure {
            write.emit(
                ProfileErased { member_id: profile.id, version: profile.version }.at(profile.updated_at),
            );
        }
        write.audit(Audit {
            member_id: Some(profile.id),
            version: Some(profile.version),
            reason: reason.map(str::to_owned),
            before: if is_erasure || self.before.is_none() { Value::Null } else { nested(before) },
            after: if is_erasure { Value::Null } else { nested(after) },
            ..Audit::new(actor, self.action, subject(profile.id))
        });
    }

    /// Names each changed field. If the event would be too large, the extension fields are named together.
    fn event(&self, changed: &Map<String, Value>) -> NewEvent {
        let event = self.event_naming(changed.keys().cloned().collect());
        if event.is_small() {
            return event;
        }
        let shortened = changed.keys().map(|name| if name.starts_with("extra.") { "extra" } else { name });
        let mut names = Vec::from_iter(shortened.map(str::to_owned));
        names.dedup();
        self.event_naming(names)
    }

    fn event_naming(&self, fields: Vec<String>) -> NewEvent {
        let Profile { id, version, updated_at, .. } = self.after;
        let is_imported = self.is_imported.then_some(true);
        let data = ProfileData { member_id: id, version, fields, is_imported };
        match self.before {
            Some(_) => ProfileChanged(data).at(updated_at),
            None => ProfileCreated(data).at(updated_at),
        }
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
