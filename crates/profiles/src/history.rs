//! A profile's history is its audit records. A rollback undoes them, newest first, as a new version.

use std::collections::BTreeMap;

use jishi_kernel::input::{Field, Invalid, Problems, Unknown, within};
use jishi_kernel::page::{Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, Error, MemberId, Permission, Precondition, Result};
use jishi_platform::audit::{self, AuditRecord};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::change::subject;
use crate::edit::Locked;
use crate::model::{Extra, Fields};
use crate::{Profile, ProfileView, Profiles, store};

#[derive(Deserialize, ToSchema)]
pub struct Rollback {
    /// Why; kept in the audit record.
    #[serde(default)]
    #[schema(value_type = String, required, max_length = 255)]
    reason: Field<String>,
    /// The version whose fields and tags are to hold again.
    #[serde(default)]
    #[schema(value_type = i64, required, minimum = 1)]
    version: Field<i64>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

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

    /// The status and the phone are not part of it, so a rollback lifts no ban.
    pub async fn roll_back(
        &self,
        actor: &Actor,
        id: MemberId,
        expected: Precondition,
        request: Rollback,
    ) -> Result<ProfileView> {
        actor.caller.require(Permission::EditMembers)?;
        let mut problems = Problems::new(&request.unknown);
        let (reason, version) = (
            problems.reason(request.reason),
            problems.required("version", request.version, within(1..=i64::MAX)),
        );
        let (reason, version) = problems.finish_with(|| reason.zip(version))?;

        let now: Profile =
            self.platform.db.one(store::select([id])).await?.ok_or(Error::NotFound("member"))?;
        let befores = self.befores(id, version, now.version).await?;
        let decide = |locked: &Locked| {
            if version > now.version {
                return Err(Error::invalid(
                    "version",
                    Invalid::new("out_of_range", "must be a version that the profile has had"),
                ));
            }
            let (current, mut past) = (&locked.profile.fields, now.fields.clone());
            for undone in (version + 1..=now.version).rev() {
                let pruned = Error::conflict(
                    "history_pruned",
                    "the audit records since that version are no longer kept",
                );
                past = undo(&past, befores.get(&undone).ok_or(pruned)?)?;
            }
            past.operator_tags.retain(|tag| tag.holds_at(locked.rulebook.now));
            let mut change = locked.becoming(Fields {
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

    /// What the changes after `version`, up to `newest`, replaced. By version, since ids from different
    /// instances need not be in that order.
    async fn befores(&self, id: MemberId, version: i64, newest: i64) -> Result<BTreeMap<i64, Value>> {
        let (mut befores, mut cursor) = (BTreeMap::new(), None);
        loop {
            let page = PageRequest::after(cursor, STAFF_MAX_LIMIT);
            let page = audit::find(&self.platform.db, Some(id), Some(&subject(id)), &page).await?;
            let records = page
                .items
                .into_iter()
                .filter_map(|record| Some((record.audit.version?, record.audit.before)));
            befores.extend(records.filter(|(made, _)| *made > version && *made <= newest));
            cursor = page.next_cursor;
            if cursor.is_none() || befores.len() as i64 >= newest - version {
                return Ok(befores);
            }
        }
    }
}

fn undo(fields: &Fields, before: &Value) -> Result<Fields> {
    let members = |object: &Value| object.as_object().cloned().unwrap_or_default();
    let (mut core, mut extra) = (members(&json!(fields)), fields.extra.values());
    core.extend(members(before));
    extra.extend(members(&before["extra"]));
    extra.retain(|_, value| !value.is_null());
    let core = serde_json::from_value(core.into())
        .map_err(|_| Error::internal("an audit record does not fit a profile"))?;
    Ok(Fields { extra: Extra::new(&extra), ..core })
}
