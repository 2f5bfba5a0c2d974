//! One change to a profile, and how it is stored with its event and audit record.

use jishi_kernel::{Actor, Clock, MemberId, Result, Timestamp};
use jishi_platform::Write;
use jishi_platform::audit::{Audit, difference};
use jishi_platform::cache::Invalidation;
use jishi_platform::outbox::Event;
use serde_json::{Map, Value, json};

use crate::model::{Fields, Profile, Status};
use crate::store;

pub struct Change {
    /// `None` for a new member.
    before: Option<Profile>,
    pub after: Profile,
}

impl Change {
    pub(crate) fn creation(id: MemberId, fields: Fields, now: Timestamp) -> Self {
        let after =
            Profile { id, fields, status: Status::Active, version: 1, created_at: now, updated_at: now };
        Self { before: None, after }
    }

    /// `None` if nothing differs: then there is no new version, and no event.
    pub(crate) fn edit(old: &Profile, fields: Fields, status: Status, clock: &Clock) -> Option<Self> {
        let (version, updated_at) = (old.version + 1, clock.now_after(old.updated_at));
        (fields != old.fields || status != old.status).then(|| Self {
            before: Some(old.clone()),
            after: Profile { fields, status, version, updated_at, ..*old },
        })
    }

    /// The fields that differ, before and after.
    fn difference(&self) -> (Map<String, Value>, Map<String, Value>) {
        let state = |fields: &Fields, status: Status| {
            let mut state = json!(fields);
            state["status"] = json!(status);
            state
        };
        let before = match &self.before {
            Some(old) => state(&old.fields, old.status),
            None => state(&Fields::default(), Status::Active),
        };
        difference(&before, &state(&self.after.fields, self.after.status))
    }
}

pub async fn save(write: &mut Write, changes: &[Change], actor: &Actor, reason: Option<&str>) -> Result<()> {
    let created: Vec<_> =
        changes.iter().filter(|change| change.before.is_none()).map(|change| &change.after).collect();
    store::insert(write, created.into_iter()).await?;
    for change in changes {
        let profile = &change.after;
        let (before, after) = change.difference();
        let (kind, action, before) = match change.before {
            None => ("jishi.profile.created", "profile.created", Value::Null),
            Some(_) => {
                store::update(write, profile).await?;
                ("jishi.profile.changed", "profile.changed", before.into())
            }
        };
        let subject = format!("members/{}", profile.id);
        let data = json!({"member_id": profile.id, "version": profile.version, "fields": Vec::from_iter(after.keys())});
        write.emit(
            Event::new(kind, subject.clone(), profile.updated_at, data)
                .invalidating(Invalidation::of(profile)),
        );
        write.audit(Audit {
            member_id: Some(profile.id),
            reason: reason.map(str::to_owned),
            before,
            after: after.into(),
            ..Audit::new(actor, action, subject)
        });
    }
    Ok(())
}
