use jishi_kernel::page::{Page, PageQuery};
use jishi_platform::audit::{self, AuditQuery, AuditRecord};
use jishi_platform::outbox::{self, EventPage};
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::extract::{Query, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_events)).routes(routes!(list_audit_records))
}

/// Poll events
///
/// Without a cursor, from the oldest event kept. A cursor never skips an event.
#[utoipa::path(
    get, path = "/v1/events", tag = "events and audit", security(("bearer" = [])),
    params(PageQuery),
    responses(
        (status = 200, description = "The next events, perhaps none", body = EventPage),
        (status = 410, description = "`cursor_expired`: events after the cursor have been removed"),
    ),
)]
async fn list_events(app: State, Signed(actor): Signed, Query(query): Query<PageQuery>) -> Result<Reply> {
    Reply::json(&outbox::list(&app.platform, &actor.caller, query).await?)
}

/// List audit records, newest first
#[utoipa::path(
    get, path = "/v1/admin/audit", tag = "events and audit", security(("bearer" = [])),
    params(
        ("member_id" = Option<String>, Query, description = "Only those that concern this member"),
        ("target" = Option<String>, Query, description = "Only the history of this, such as `sections/100001`"),
        PageQuery,
    ),
    responses((status = 200, description = "A page of records", body = Page<AuditRecord>)),
)]
async fn list_audit_records(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<AuditQuery>,
) -> Result<Reply> {
    Reply::json(&audit::list(&app.platform, &actor.caller, query).await?)
}
