use jishi_kernel::page::{Page, PageQuery};
use jishi_platform::audit::{self, AuditQuery, AuditRecord};
use jishi_platform::outbox::{self, EventPage};

use crate::extract::{Query, Signed};
use crate::reply::Json;
use crate::route::{Route, route, tagged};
use crate::{Result, State};

pub fn routes() -> Vec<Route> {
    tagged("events and audit", [list_events, list_audit_records])
}

/// Poll events
///
/// Without a cursor, from the oldest event kept. A cursor never skips an event.
#[route(
    GET,
    "/v1/events",
    returns("The next events, perhaps none"),
    refuses(410, "`cursor_expired`: events after the cursor have been removed")
)]
async fn list_events(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<PageQuery>,
) -> Result<Json<EventPage>> {
    Json::new(&outbox::list(&app.platform, &actor.caller, query).await?)
}

/// List audit records, newest first
#[route(GET, "/v1/admin/audit")]
async fn list_audit_records(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<AuditQuery>,
) -> Result<Json<Page<AuditRecord>>> {
    Json::new(&audit::list(&app.platform, &actor.caller, query).await?)
}
