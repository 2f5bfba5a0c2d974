//! The values that wait before they go into a profile: as their member sees them, and as the staff's queue.

use jishi_kernel::input::{Problems, ReasonText, Request, Required, Unknown};
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, MemberId, Permission, Result, Timestamp, boxed};
use jishi_platform::audit::Audit;
use jishi_platform::db::{Table, retrying};
use jishi_profiles::ShownField;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::errors;
use super::service::ContentChecks;
use super::store::{FieldRow, HeldFieldStatus};

#[derive(Serialize, ToSchema)]
pub struct HeldField {
    pub member_id: MemberId,
    pub field: ShownField,
    pub value: String,
    pub status: HeldFieldStatus,
    pub created_at: Timestamp,
}

impl From<FieldRow> for HeldField {
    fn from(FieldRow { member_id, field, value, status, created_at, .. }: FieldRow) -> Self {
        Self { member_id, field, value, status, created_at }
    }
}

#[derive(Serialize, ToSchema)]
pub struct HeldFieldList {
    /// At most one for each field.
    pub items: Vec<HeldField>,
}

#[derive(Debug, Request)]
pub struct HeldFieldDecision {
    field: Required<ShownField>,
    /// The value that was reviewed. If the member has sent another since, the answer is 409.
    value: Required<String>,
    /// False rejects it.
    approve: Required<bool>,
    /// Kept in the audit record.
    reason: Required<ReasonText>,
    unknown: Unknown,
}

#[boxed]
impl ContentChecks {
    pub async fn held_fields_of(&self, caller: &Caller, id: MemberId) -> Result<HeldFieldList> {
        caller.require_self(id)?;
        let rows: Vec<FieldRow> =
            self.platform.db.all(FieldRow::select().and_eq(FieldRow::MEMBER_ID, id)).await?;
        Ok(HeldFieldList { items: rows.into_iter().map(HeldField::from).collect() })
    }

    /// Lists those that wait, for WeChat or for a person. The oldest comes first.
    pub async fn list_held_fields(&self, caller: &Caller, query: PageQuery) -> Result<Page<HeldField>> {
        caller.require(Permission::ReadContent)?;
        let page = query.check(STAFF_MAX_LIMIT)?;
        let mut rows: Vec<FieldRow> = Vec::new();
        for status in [HeldFieldStatus::Checking, HeldFieldStatus::InReview] {
            let select = FieldRow::select()
                .and_eq(FieldRow::STATUS, status)
                .and_compare(FieldRow::ID, ">", page.last.unwrap_or(0))
                .push(" ORDER BY id LIMIT ?");
            rows.extend(self.platform.db.all::<FieldRow>(select.bind(page.rows_to_fetch())).await?);
        }
        rows.sort_unstable_by_key(|row| row.id);
        let Page { items, next_cursor } = page.page(rows, |row| row.id);
        Ok(Page { items: items.into_iter().map(HeldField::from).collect(), next_cursor })
    }

    pub async fn decide_field(&self, actor: &Actor, id: MemberId, decision: HeldFieldDecision) -> Result<()> {
        actor.caller.require(Permission::ModerateContent)?;
        let mut problems = Problems::new(&decision.unknown);
        let field = problems.required("field", decision.field);
        let value = problems.required("value", decision.value);
        let is_approved = problems.required("approve", decision.approve);
        let reason = problems.required("reason", decision.reason);
        let (field, value, is_approved) = problems.finish_with(|| Some((field?, value?, is_approved?)))?;

        let select = FieldRow::select().and_eq(FieldRow::MEMBER_ID, id).and_eq(FieldRow::FIELD, field);
        let found = self.platform.db.one::<FieldRow>(select).await?;
        let row = found
            .filter(|row| row.value == value && row.status != HeldFieldStatus::Rejected)
            .ok_or_else(errors::field_not_held)?;
        if is_approved && !self.apply_field(&row).await? {
            return Err(errors::field_not_held());
        }
        retrying(|| async {
            let mut write = self.platform.write().await?;
            if !is_approved {
                let reject = row.set_status(HeldFieldStatus::Rejected, write.now());
                if write.execute(reject).await? == 0 {
                    return Err(errors::field_not_held());
                }
            }
            let action = if is_approved { "held_field.approved" } else { "held_field.rejected" };
            write.audit(Audit {
                member_id: Some(id),
                reason: reason.clone(),
                after: json!({"field": field}),
                ..Audit::new(actor, action, format!("held-fields/{id}"))
            });
            write.commit().await
        })
        .await
    }
}
