//! An audit record.

use jishi_kernel::{Actor, AuditId, MemberId, Timestamp};
use serde::Serialize;
use serde_json::{Map, Value as Json, json};
use utoipa::ToSchema;

use crate::db::{Columns, Table};

#[derive(Debug, Serialize, ToSchema, Columns)]
pub struct Audit {
    /// Who: `member:ID`, `operator:ID`, `service:KEY_ID`, `admin_token`, `command_line` or `system`.
    pub actor: String,
    #[schema(example = "profile.changed")]
    #[column(name = "action_name")]
    pub action: String,
    #[schema(example = "members/100001")]
    pub target: String,
    /// The version of a profile, section, post or comment that the change made.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[column(name = "target_version")]
    pub version: Option<i64>,
    /// The member concerned, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member_id: Option<MemberId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The fields that changed, as they were. Null for a creation, and once the member is erased.
    #[schema(value_type = Option<Object>, required)]
    #[column(json, name = "before_json")]
    pub before: Json,
    /// The same fields, as they became.
    #[schema(value_type = Option<Object>, required)]
    #[column(json, name = "after_json")]
    pub after: Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_address: Option<String>,
}

impl Audit {
    pub fn new(actor: &Actor, action: &str, target: String) -> Self {
        Self {
            actor: actor.caller.to_string(),
            action: action.to_owned(),
            target,
            version: None,
            member_id: None,
            reason: None,
            before: Json::Null,
            after: Json::Null,
            source_address: actor.address.map(|address| address.to_canonical().to_string()),
        }
    }
}

/// The fields in which two objects differ: their old values, and their new ones. A missing field counts as null.
pub fn difference(before: &impl Serialize, after: &impl Serialize) -> (Map<String, Json>, Map<String, Json>) {
    json_difference(&json!(before), &json!(after))
}

fn json_difference(before: &Json, after: &Json) -> (Map<String, Json>, Map<String, Json>) {
    let names = [before, after].into_iter().filter_map(Json::as_object).flat_map(Map::keys);
    let changed: Vec<_> = names.filter(|name| before[name] != after[name]).collect();
    let part = |whole: &Json| changed.iter().map(|name| (name.to_string(), whole[name].clone())).collect();
    (part(before), part(after))
}

#[derive(Debug, Serialize, ToSchema, Table)]
#[table("platform_audit")]
pub struct AuditRecord {
    pub id: AuditId,
    #[serde(flatten)]
    #[schema(inline)]
    #[column(flatten)]
    pub audit: Audit,
    pub created_at: Timestamp,
}
