//! Lists audit records for staff.

use jishi_kernel::input::{Field, Line, Problems, Request};
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{AuditId, Caller, Id, MemberId, Permission, Result, Timestamp, boxed};

use super::model::{Audit, AuditRecord};
use super::store::find;
use crate::db::Table;
use crate::{Platform, errors};

#[derive(Debug, Request)]
#[request(query)]
pub struct AuditQuery {
    /// Only those that concern this member
    member_id: Field<MemberId>,
    /// Only the history of this, such as `sections/100001`
    target: Field<Line<64>>,
    /// Only what this caller did, such as `operator:100001`, `service:100001` or `system`
    actor: Field<Line<64>>,
    /// Only this action, such as `order.refunded`
    action: Field<Line<64>>,
    /// Only from this time on
    since: Field<Timestamp>,
    /// Only before this time
    until: Field<Timestamp>,
    #[request(flatten)]
    page: PageQuery,
}

/// Newest first.
#[boxed]
pub async fn list(platform: &Platform, caller: &Caller, query: AuditQuery) -> Result<Page<AuditRecord>> {
    caller.require(Permission::ReadAudit)?;
    let mut problems = Problems::default();
    let member_id = problems.optional("member_id", query.member_id);
    let target = problems.optional("target", query.target);
    let actor = problems.optional("actor", query.actor);
    let action = problems.optional("action", query.action);
    let since = problems.optional("since", query.since);
    let until = problems.optional_with("until", query.until, |until| {
        since.is_none_or(|since| since < until).then_some(until).ok_or_else(errors::not_after_since)
    });
    let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
    problems.finish()?;
    if actor.is_none() && action.is_none() && since.is_none() && until.is_none() {
        return find(&platform.db, member_id, target.as_deref(), &page).await;
    }

    // The indexes of these filters are in the order of time. An id tells its time only roughly.
    let mut select = AuditRecord::select()
        .and_eq_if_some(Audit::MEMBER_ID, member_id)
        .and_eq_if_some(Audit::TARGET, target)
        .and_eq_if_some(Audit::ACTOR, actor)
        .and_eq_if_some(Audit::ACTION, action)
        .and_compare_if_some(AuditRecord::CREATED_AT, ">=", since)
        .and_compare_if_some(AuditRecord::CREATED_AT, "<", until);
    if let Some((last_ms, last_id)) = page.last_ranked()? {
        let last_at = Timestamp::from_millis(last_ms);
        select = select
            .and_compare(AuditRecord::CREATED_AT, "<=", last_at)
            .and("(created_at < ? OR id < ?)")
            .bind(last_at)
            .bind(AuditId::new(last_id));
    }
    let select = select.push(" ORDER BY created_at DESC, id DESC LIMIT ?").bind(page.rows_to_fetch());
    let rank = |record: &AuditRecord| (record.created_at.as_millis(), record.id.get());
    Ok(page.page(platform.db.all(select).await?, rank))
}
