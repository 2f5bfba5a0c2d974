use axum::http::StatusCode;
use jishi_kernel::BulkEditId;
use jishi_kernel::input::Reason;
use jishi_kernel::page::{Page, PageQuery};
use jishi_profiles::bulk::{BulkEdit, BulkOutcome, BulkResult, BulkResultQuery, NewBulkEdit};
use jishi_server::body::LARGE_BODY_BYTES;
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::creation::{Creation, KeyHeader};
use crate::extract::{JsonBody, PathId, Query, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(order_bulk_edit, list_bulk_edits))
        .routes(routes!(get_bulk_edit))
        .routes(routes!(list_bulk_results))
        .routes(routes!(cancel_bulk_edit))
}

/// Edit a list of members, or all who fit a filter
#[utoipa::path(
    post, path = "/v1/admin/bulk-edits", tag = "bulk edits", security(("bearer" = [])),
    params(KeyHeader),
    request_body = NewBulkEdit,
    responses(
        (status = 202, description = "It is stored; poll `Location`", body = BulkEdit, headers(("Location" = String))),
        (status = 409, description = "`recomputing` or `schema_changed`: the filter would miss members"),
    ),
)]
async fn order_bulk_edit(
    app: State,
    Creation { actor, key, new }: Creation<NewBulkEdit, LARGE_BODY_BYTES>,
) -> Result<Reply> {
    let edit = app.profiles.order_bulk_edit(&actor, &key, new).await?;
    Ok(Reply::json(&edit)?.created(format!("/v1/admin/bulk-edits/{}", edit.id)).status(StatusCode::ACCEPTED))
}

/// List bulk edits, newest first
#[utoipa::path(
    get, path = "/v1/admin/bulk-edits", tag = "bulk edits", security(("bearer" = [])),
    params(PageQuery),
    responses((status = 200, description = "A page of bulk edits", body = Page<BulkEdit>)),
)]
async fn list_bulk_edits(app: State, Signed(actor): Signed, Query(query): Query<PageQuery>) -> Result<Reply> {
    Reply::json(&app.profiles.list_bulk_edits(&actor.caller, query).await?)
}

/// Read a bulk edit's progress
#[utoipa::path(
    get, path = "/v1/admin/bulk-edits/{id}", tag = "bulk edits", security(("bearer" = [])),
    params(("id" = String, Path, description = "A bulk edit's id")),
    responses((status = 200, description = "The bulk edit", body = BulkEdit)),
)]
async fn get_bulk_edit(app: State, Signed(actor): Signed, PathId(id): PathId<BulkEditId>) -> Result<Reply> {
    Reply::json(&app.profiles.read_bulk_edit(&actor.caller, id).await?)
}

/// List what a bulk edit did to each member
#[utoipa::path(
    get, path = "/v1/admin/bulk-edits/{id}/results", tag = "bulk edits", security(("bearer" = [])),
    params(
        ("id" = String, Path, description = "A bulk edit's id"),
        ("outcome" = Option<BulkOutcome>, Query, description = "Only these"),
        PageQuery,
    ),
    responses((status = 200, description = "A page of results, by member id", body = Page<BulkResult>)),
)]
async fn list_bulk_results(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<BulkEditId>,
    Query(query): Query<BulkResultQuery>,
) -> Result<Reply> {
    Reply::json(&app.profiles.list_bulk_results(&actor.caller, id, query).await?)
}

/// Stop a bulk edit
///
/// What it has done stays done.
#[utoipa::path(
    post, path = "/v1/admin/bulk-edits/{id}/cancel", tag = "bulk edits", security(("bearer" = [])),
    params(("id" = String, Path, description = "A bulk edit's id")),
    request_body = Reason,
    responses((status = 200, description = "The bulk edit, cancelled unless it had finished", body = BulkEdit)),
)]
async fn cancel_bulk_edit(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<BulkEditId>,
    JsonBody(reason): JsonBody<Reason>,
) -> Result<Reply> {
    Reply::json(&app.profiles.cancel_bulk_edit(&actor, id, reason).await?)
}
