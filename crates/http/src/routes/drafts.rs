use jishi_kernel::page::{Page, PageQuery};
use jishi_kernel::{Caller, Error};
use jishi_posts::{DraftId, DraftView, PostPatch, PostView};
use jishi_server::body::POST_BODY_BYTES;
use jishi_server::problem;
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::{Routes, posts};
use crate::creation::{Creation, KeyHeader};
use crate::extract::{IfMatch, JsonBody, PathId, Query, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(create_draft, list_drafts))
        .routes(routes!(get_draft, patch_draft, delete_draft))
        .routes(routes!(publish_draft))
}

/// Begin a draft
#[utoipa::path(
    post, path = "/v1/drafts", tag = "drafts", security(("bearer" = [])),
    params(KeyHeader),
    request_body = PostPatch,
    responses(
        (status = 201, description = "The draft", body = DraftView, headers(("ETag" = String))),
        (status = 409, description = "`too_many_drafts` or `upload_removed`"),
    ),
)]
async fn create_draft(
    app: State,
    Creation { actor, key, new }: Creation<PostPatch, POST_BODY_BYTES>,
) -> Result<Reply> {
    let draft = app.posts.create_draft(&actor.caller, &key, new).await?;
    let location = format!("/v1/drafts/{}", draft.id);
    Ok(reply(draft)?.created(location))
}

/// List your drafts, without their bodies
#[utoipa::path(
    get, path = "/v1/drafts", tag = "drafts", security(("bearer" = [])),
    params(PageQuery),
    responses((status = 200, description = "A page of drafts, newest first", body = Page<DraftView>)),
)]
async fn list_drafts(app: State, Signed(actor): Signed, Query(query): Query<PageQuery>) -> Result<Reply> {
    Reply::json(&app.posts.list_drafts(&actor.caller, query).await?)
}

/// Read your draft
#[utoipa::path(
    get, path = "/v1/drafts/{id}", tag = "drafts", security(("bearer" = [])),
    params(("id" = String, Path, description = "A draft's id")),
    responses((status = 200, description = "The draft", body = DraftView, headers(("ETag" = String)))),
)]
async fn get_draft(app: State, Signed(actor): Signed, PathId(id): PathId<DraftId>) -> Result<Reply> {
    reply(app.posts.read_draft(&actor.caller, id).await?)
}

/// Save your draft
///
/// Send `If-Match`, so that a second device overwrites nothing.
#[utoipa::path(
    patch, path = "/v1/drafts/{id}", tag = "drafts", security(("bearer" = [])),
    params(("id" = String, Path, description = "A draft's id"), IfMatch),
    request_body(content((PostPatch = "application/merge-patch+json"), (PostPatch = "application/json"))),
    responses(
        (status = 200, description = "The draft, kept seven days from now", body = DraftView, headers(("ETag" = String))),
        (status = 409, description = "`upload_removed`"),
        (status = 412, description = "`version_conflict`, with the newer `draft`"),
    ),
)]
async fn patch_draft(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<DraftId>,
    IfMatch(expected): IfMatch,
    JsonBody(patch): JsonBody<PostPatch, POST_BODY_BYTES>,
) -> Result<Reply> {
    let saved = app.posts.edit_draft(&actor.caller, id, expected, patch).await;
    or_newer_draft(&app, &actor.caller, id, saved.map(reply)).await
}

/// Delete your draft
#[utoipa::path(
    delete, path = "/v1/drafts/{id}", tag = "drafts", security(("bearer" = [])),
    params(("id" = String, Path, description = "A draft's id"), IfMatch),
    responses(
        (status = 204, description = "It is gone"),
        (status = 412, description = "`version_conflict`, with the newer `draft`"),
    ),
)]
async fn delete_draft(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<DraftId>,
    IfMatch(expected): IfMatch,
) -> Result<Reply> {
    let deleted = app.posts.delete_draft(&actor.caller, id, expected).await;
    or_newer_draft(&app, &actor.caller, id, deleted.map(|()| Ok(Reply::no_content()))).await
}

/// Publish your draft
///
/// The draft goes as the post comes.
#[utoipa::path(
    post, path = "/v1/drafts/{id}/publish", tag = "drafts", security(("bearer" = [])),
    params(("id" = String, Path, description = "A draft's id"), IfMatch),
    responses(
        (status = 201, description = "The post, the same one however often this is asked", body = PostView),
        (status = 412, description = "`version_conflict`, with the newer `draft`"),
        (status = 422, description = "`invalid`: the draft lacks something, or breaks a rule"),
    ),
)]
async fn publish_draft(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<DraftId>,
    IfMatch(expected): IfMatch,
) -> Result<Reply> {
    let published = app.posts.publish_draft(&actor.caller, id, expected).await;
    or_newer_draft(&app, &actor.caller, id, published.map(posts::created)).await
}

fn reply(draft: DraftView) -> Result<Reply> {
    Ok(Reply::secret(&draft)?.version(draft.version))
}

async fn or_newer_draft(
    app: &State,
    caller: &Caller,
    id: DraftId,
    outcome: jishi_kernel::Result<Result<Reply>>,
) -> Result<Reply> {
    match outcome {
        Err(Error::VersionConflict { .. }) => {
            Ok(problem::stale_draft(app.posts.read_draft(caller, id).await?).into())
        }
        outcome => outcome?,
    }
}
