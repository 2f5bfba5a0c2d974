use jishi_kernel::SinkId;
use jishi_kernel::input::{Edit, Reason};
use jishi_kernel::page::{Page, PageQuery};
use jishi_server::reply::Reply;
use jishi_sinks::{Failure, FailureId, IssuedWebhook, Replay, Resending, SinkPatch, SinkView};
use utoipa_axum::routes;

use super::Routes;
use crate::creation::{Creation, KeyHeader};
use crate::extract::{IfMatch, JsonBody, PathId, Query, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(create_webhook, list_sinks))
        .routes(routes!(get_sink, patch_sink))
        .routes(routes!(replay_sink))
        .routes(routes!(remove_sink))
        .routes(routes!(list_failures))
        .routes(routes!(resend))
}

/// Make a webhook
///
/// It starts with the next event. Brokers become sinks by the settings.
#[utoipa::path(
    post, path = "/v1/admin/sinks", tag = "event sinks", security(("bearer" = [])),
    params(KeyHeader),
    request_body = SinkPatch,
    responses(
        (status = 201, description = "The webhook, with its secret", body = IssuedWebhook),
        (status = 409, description = "`too_many_sinks`"),
    ),
)]
async fn create_webhook(app: State, Creation { actor, key, new }: Creation<SinkPatch>) -> Result<Reply> {
    let issued = app.sinks.create_webhook(&actor, &key, new).await?;
    Ok(Reply::secret(&issued)?.created(format!("/v1/admin/sinks/{}", issued.sink.id())))
}

/// List the sinks, with their lag
#[utoipa::path(
    get, path = "/v1/admin/sinks", tag = "event sinks", security(("bearer" = [])),
    params(PageQuery),
    responses((status = 200, description = "A page of sinks; all by default", body = Page<SinkView>)),
)]
async fn list_sinks(app: State, Signed(actor): Signed, Query(query): Query<PageQuery>) -> Result<Reply> {
    Reply::json(&app.sinks.list(&actor.caller, query).await?)
}

/// Read a sink
#[utoipa::path(
    get, path = "/v1/admin/sinks/{id}", tag = "event sinks", security(("bearer" = [])),
    params(("id" = String, Path, description = "A sink's id")),
    responses((status = 200, description = "The sink", body = SinkView, headers(("ETag" = String)))),
)]
async fn get_sink(app: State, Signed(actor): Signed, PathId(id): PathId<SinkId>) -> Result<Reply> {
    reply(app.sinks.read(&actor.caller, id).await?)
}

/// Change, pause or resume a sink, with a reason
#[utoipa::path(
    patch, path = "/v1/admin/sinks/{id}", tag = "event sinks", security(("bearer" = [])),
    params(("id" = String, Path, description = "A sink's id"), IfMatch),
    request_body = Edit<SinkPatch>,
    responses((status = 200, description = "The sink after the edit", body = SinkView, headers(("ETag" = String)))),
)]
async fn patch_sink(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SinkId>,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<SinkPatch>>,
) -> Result<Reply> {
    reply(app.sinks.edit(&actor, id, expected, edit).await?)
}

/// Deliver events to a sink again
#[utoipa::path(
    post, path = "/v1/admin/sinks/{id}/replay", tag = "event sinks", security(("bearer" = [])),
    params(("id" = String, Path, description = "A sink's id")),
    request_body = Replay,
    responses(
        (status = 200, description = "The sink, at its new position", body = SinkView, headers(("ETag" = String))),
        (status = 410, description = "`cursor_expired`"),
    ),
)]
async fn replay_sink(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SinkId>,
    JsonBody(replay): JsonBody<Replay>,
) -> Result<Reply> {
    reply(app.sinks.replay(&actor, id, replay).await?)
}

/// Remove a sink for good
#[utoipa::path(
    post, path = "/v1/admin/sinks/{id}/removal", tag = "event sinks", security(("bearer" = [])),
    params(("id" = String, Path, description = "A sink's id")),
    request_body = Reason,
    responses(
        (status = 204, description = "It is gone"),
        (status = 409, description = "`sink_in_settings`"),
    ),
)]
async fn remove_sink(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SinkId>,
    JsonBody(reason): JsonBody<Reason>,
) -> Result<Reply> {
    app.sinks.remove(&actor, id, reason).await?;
    Ok(Reply::no_content())
}

/// List a webhook's failed deliveries
#[utoipa::path(
    get, path = "/v1/admin/sinks/{id}/failures", tag = "event sinks", security(("bearer" = [])),
    params(("id" = String, Path, description = "A sink's id"), PageQuery),
    responses((status = 200, description = "A page of them, oldest first", body = Page<Failure>)),
)]
async fn list_failures(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SinkId>,
    Query(query): Query<PageQuery>,
) -> Result<Reply> {
    Reply::json(&app.sinks.list_failures(&actor.caller, id, query).await?)
}

/// Send a failed delivery again, now
#[utoipa::path(
    post, path = "/v1/admin/sinks/{id}/failures/{failure_id}/resend", tag = "event sinks", security(("bearer" = [])),
    params(("id" = String, Path, description = "A sink's id"), ("failure_id" = String, Path)),
    responses((status = 200, description = "How it went", body = Resending)),
)]
async fn resend(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SinkId>,
    PathId(failure_id): PathId<FailureId, 1>,
) -> Result<Reply> {
    Reply::json(&app.sinks.resend(&actor, id, failure_id).await?)
}

fn reply(sink: SinkView) -> Result<Reply> {
    Ok(Reply::json(&sink)?.version(sink.version()))
}
