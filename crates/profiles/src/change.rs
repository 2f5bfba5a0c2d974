//! One change to a profile, and how it is stored with its event and audit record.

use jishi_kernel::{Actor, Clock, MemberId, Result, Timestamp};
use jishi_platform::Write;
use jishi_platform::audit::Audit;
use jishi_platform::cache::Invalidation;
use jishi_platform::outbox::Event;
use serde_json::{Map, Value, json};

use crate::model::{Fields, Profile, Status};
use crate::store;

pub struct Change {
    /// `None` for a new member.
    before: Option<Fields>,
    pub after: Profile,
}

impl Change {
    pub fn creation(id: MemberId, fields: Fields, now: Timestamp) -> Self {
        let after =
            Profile { id, fields, status: Status::Active, version: 1, created_at: now, updated_at: now };
        Self { before: None, after }
    }

    /// `None` if nothing differs: then there is no new version, and no event.
    pub fn edit(old: &Profile, fields: Fields, clock: &Clock) -> Option<Self> {
        (fields != old.fields).then(|| Self {
            before: Some(old.fields.clone()),
            after: Profile {
                fields,
                version: old.version + 1,
                updated_at: clock.now_after(old.updated_at),
                ..*old
            },
        })
    }

    /// The fields that differ, before and after.
    fn difference(&self) -> (Map<String, Value>, Map<String, Value>) {
        let object = |fields: &Fields| match json!(fields) {
            Value::Object(object) => object,
            _ => Map::new(),
        };
        let (mut before, mut after) =
            (object(self.before.as_ref().unwrap_or(&Fields::default())), object(&self.after.fields));
        after.retain(|name, value| before.get(name) != Some(value));
        before.retain(|name, _| after.contains_key(name));
        (before, after)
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
