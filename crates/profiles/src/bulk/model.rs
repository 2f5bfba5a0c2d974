use jishi_kernel::input::{Choice, Field, Invalid, Problems, Unknown, at_most};
use jishi_kernel::{Actor, BulkEditId, MemberId, Result, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::VariantArray;
use utoipa::ToSchema;

use crate::filter::Filter;
use crate::model::Fields;
use crate::patch::Author;
use crate::{Rulebook, StaffPatch};

const MAX_LISTED: usize = 50_000;

#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, ToSchema)]
pub struct BulkEdit {
    pub id: BulkEditId,
    pub status: BulkStatus,
    /// Why it was cancelled.
    pub detail: Option<String>,
    /// Who ordered it, as in the audit record.
    pub actor: String,
    pub reason: String,
    #[schema(value_type = Object)]
    pub changes: Map<String, Value>,
    #[schema(value_type = Option<Object>)]
    pub filter: Option<Map<String, Value>>,
    /// It grows while the status is `selecting`.
    pub total: i64,
    pub changed: i64,
    pub unchanged: i64,
    pub failed: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    #[serde(skip)]
    pub(super) source_address: Option<String>,
    /// Where the selection goes on.
    #[serde(skip)]
    pub(super) cursor: Value,
}

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum BulkStatus {
    Selecting = 1,
    Running = 2,
    Finished = 3,
    Cancelled = 4,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
pub struct BulkResult {
    pub member_id: MemberId,
    pub outcome: BulkOutcome,
    /// Why it failed.
    pub detail: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, VariantArray, Choice)]
#[serde(rename_all = "snake_case")]
pub enum BulkOutcome {
    Pending = 0,
    Changed = 1,
    Unchanged = 2,
    Failed = 3,
}

/// Either `member_ids` or `filter`.
#[derive(Deserialize, ToSchema)]
pub struct NewBulkEdit {
    /// Why; kept in the audit record of each member.
    #[serde(default)]
    #[schema(value_type = String, required, max_length = 255)]
    reason: Field<String>,
    #[serde(default)]
    #[schema(value_type = StaffPatch, required)]
    changes: Field<Map<String, Value>>,
    #[serde(default)]
    #[schema(value_type = Option<Vec<MemberId>>, max_items = 50_000)]
    member_ids: Field<Vec<MemberId>>,
    /// The filters of `GET /v1/admin/members`, at least one.
    #[serde(default)]
    #[schema(value_type = Option<Object>)]
    filter: Field<Map<String, Value>>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl NewBulkEdit {
    /// With the listed members, ascending.
    pub(super) fn check(
        self,
        id: BulkEditId,
        actor: &Actor,
        rulebook: &Rulebook,
    ) -> Result<(BulkEdit, Vec<MemberId>)> {
        let mut problems = Problems::new(&self.unknown);
        let reason = problems.reason(self.reason);
        let not_empty = |object: Map<_, _>| {
            if object.is_empty() { Err(Invalid::new("empty", "must not be empty")) } else { Ok(object) }
        };
        let changes = problems.required_with("changes", self.changes, not_empty);
        if let Some(changes) = &changes {
            // What is wrong for every member is refused now.
            patch(changes)?.merge(&Fields::default(), Author::Operator, rulebook, &mut problems);
        }
        let (filter, member_ids) = match self.filter {
            Field::Absent | Field::Null => {
                (None, problems.required_with("member_ids", self.member_ids, at_most(MAX_LISTED)))
            }
            filter => {
                let excluded = |_| Err(Invalid::new("excluded", "cannot be given with filter"));
                (
                    problems.optional_with("filter", filter, not_empty),
                    problems.optional_with("member_ids", self.member_ids, excluded),
                )
            }
        };
        let mut inner = Problems::default();
        Filter::read(filter.clone().unwrap_or_default(), &rulebook.schema, &mut inner);
        problems.nest("filter", inner);
        let (reason, changes) = problems.finish_with(|| reason.zip(changes))?;

        let mut member_ids = member_ids.unwrap_or_default();
        member_ids.sort_unstable();
        member_ids.dedup();
        let edit = BulkEdit {
            id,
            status: if filter.is_some() { BulkStatus::Selecting } else { BulkStatus::Running },
            detail: None,
            actor: actor.caller.to_string(),
            reason,
            changes,
            filter,
            total: member_ids.len() as i64,
            changed: 0,
            unchanged: 0,
            failed: 0,
            created_at: rulebook.now,
            updated_at: rulebook.now,
            source_address: actor.address.map(|address| address.to_string()),
            cursor: Value::Null,
        };
        Ok((edit, member_ids))
    }
}

pub(super) fn patch(changes: &Map<String, Value>) -> Result<StaffPatch> {
    serde_json::from_value(changes.clone().into()).map_err(jishi_kernel::Error::internal)
}
