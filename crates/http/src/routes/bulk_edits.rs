use jishi_kernel::BulkEditId;
use jishi_kernel::input::Reason;
use jishi_kernel::page::{Page, PageQuery};
use jishi_profiles::bulk::{BulkEdit, BulkResult, BulkResultQuery, NewBulkEdit};
use jishi_server::body::LARGE_BODY_BYTES;

use crate::extract::{Creation, JsonBody, PathId, Query, Signed};
use crate::reply::{Accepted, Json};
use crate::route::{Route, route, tagged};
use crate::{Result, State};

pub fn routes() -> Vec<Route> {
    tagged(
        "bulk edits",
        [order_bulk_edit, list_bulk_edits, get_bulk_edit, list_bulk_results, cancel_bulk_edit],
    )
}

/// Edit a list of members, or all who fit a filter
#[route(
    POST,
    "/v1/admin/bulk-edits",
    returns("It is stored; poll `Location`"),
    refuses(409, "`recomputing` or `schema_changed`: the filter would miss members")
)]
async fn order_bulk_edit(
    app: State,
    Creation { actor, key, new }: Creation<NewBulkEdit, LARGE_BODY_BYTES>,
) -> Result<Accepted<BulkEdit>> {
    let edit = app.profiles.create_bulk_edit(&actor, &key, new).await?;
    Ok(Json::new(&edit)?.accepted_at(format!("/v1/admin/bulk-edits/{}", edit.id)))
}

/// List bulk edits, newest first
#[route(GET, "/v1/admin/bulk-edits")]
async fn list_bulk_edits(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<PageQuery>,
) -> Result<Json<Page<BulkEdit>>> {
    Json::new(&app.profiles.list_bulk_edits(&actor.caller, query).await?)
}

/// Read a bulk edit's progress
#[route(GET, "/v1/admin/bulk-edits/{id}")]
async fn get_bulk_edit(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<BulkEditId>,
) -> Result<Json<BulkEdit>> {
    Json::new(&app.profiles.read_bulk_edit(&actor.caller, id).await?)
}

/// List what a bulk edit did to each member
#[route(GET, "/v1/admin/bulk-edits/{id}/results", returns("A page of results, by member id"))]
async fn list_bulk_results(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<BulkEditId>,
    Query(query): Query<BulkResultQuery>,
) -> Result<Json<Page<BulkResult>>> {
    Json::new(&app.profiles.list_bulk_results(&actor.caller, id, query).await?)
}

/// Stop a bulk edit
///
/// What it has done stays done.
#[route(POST, "/v1/admin/bulk-edits/{id}/cancel", returns("The bulk edit, cancelled unless it had finished"))]
async fn cancel_bulk_edit(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<BulkEditId>,
    JsonBody(reason): JsonBody<Reason>,
) -> Result<Json<BulkEdit>> {
    Json::new(&app.profiles.cancel_bulk_edit(&actor, id, reason).await?)
}
