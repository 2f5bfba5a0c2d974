//! Lists audit records for staff.

use jishi_kernel::input::{Field, Line, Problems, Request};
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, MemberId, Permission, Result};

use super::model::AuditRecord;
use super::store::find;
use crate::Platform;

#[derive(Debug, Request)]
#[request(query)]
pub struct AuditQuery {
    /// Only those that concern this member
    member_id: Field<MemberId>,
    /// Only the history of this, such as `sections/100001`
    target: Field<Line<64>>,
    #[request(flatten)]
    page: PageQuery,
}

/// Newest first.
pub async fn list(platform: &Platform, caller: &Caller, query: AuditQuery) -> Result<Page<AuditRecord>> {
    caller.require(Permission::ReadAudit)?;
    let mut problems = Problems::default();
    let member_id = problems.optional("member_id", query.member_id);
    let target = problems.optional("target", query.target);
    let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
    problems.finish()?;
    find(&platform.db, member_id, target.as_deref(), &page).await
}
