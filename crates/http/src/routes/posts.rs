use jishi_kernel::{MediaId, PostId};
use jishi_posts::{NewVote, Placement, PollView, PostPatch, PostView};
use jishi_server::body::POST_BODY_BYTES;
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::extract::{IdempotencyKey, IfMatch, JsonBody, MaybeSigned, PathId, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(publish_post))
        .routes(routes!(get_post, patch_post, delete_post))
        .routes(routes!(place_media, remove_media))
        .routes(routes!(like_post, unlike_post))
        .routes(routes!(vote))
}

/// Publish a post
#[utoipa::path(
    post, path = "/v1/posts", tag = "posts", security(("bearer" = [])),
    params((
        "Idempotency-Key" = Option<String>, Header, nullable = false, min_length = 1, max_length = 128,
        description = "Names this post among the member's, for good",
    )),
    request_body = PostPatch,
    responses(
        (status = 201, description = "The post; for a repeated key, the same one", body = PostView),
        (status = 409, description = "`upload_removed`"),
        (status = 422, description = "`invalid`, or `idempotency_key_reused`"),
    ),
)]
async fn publish_post(
    app: State,
    Signed(actor): Signed,
    IdempotencyKey(key): IdempotencyKey,
    JsonBody(new): JsonBody<PostPatch, POST_BODY_BYTES>,
) -> Result<Reply> {
    created(app.posts.publish(&actor.caller, key, new).await?)
}

/// Read a post
///
/// Each read counts as a view.
#[utoipa::path(
    get, path = "/v1/posts/{id}", tag = "posts", security((), ("bearer" = [])),
    params(("id" = String, Path, description = "A post's id")),
    responses((status = 200, description = "The post", body = PostView, headers(("ETag" = String)))),
)]
async fn get_post(app: State, viewer: MaybeSigned, PathId(id): PathId<PostId>) -> Result<Reply> {
    reply(app.posts.read(viewer.member(), id).await?)
}

/// Edit your post
#[utoipa::path(
    patch, path = "/v1/posts/{id}", tag = "posts", security(("bearer" = [])),
    params(("id" = String, Path, description = "A post's id"), IfMatch),
    request_body(content((PostPatch = "application/merge-patch+json"), (PostPatch = "application/json"))),
    responses(
        (status = 200, description = "The post after the edit", body = PostView, headers(("ETag" = String))),
        (status = 409, description = "`edit_conflict`, `poll_has_votes` or `upload_removed`"),
    ),
)]
async fn patch_post(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<PostId>,
    IfMatch(expected): IfMatch,
    JsonBody(patch): JsonBody<PostPatch, POST_BODY_BYTES>,
) -> Result<Reply> {
    reply(app.posts.edit(&actor, id, expected, patch).await?)
}

/// Delete your post
#[utoipa::path(
    delete, path = "/v1/posts/{id}", tag = "posts", security(("bearer" = [])),
    params(("id" = String, Path, description = "A post's id"), IfMatch),
    responses(
        (status = 204, description = "It is deleted, however often this is asked"),
        (status = 409, description = "`edit_conflict`"),
    ),
)]
async fn delete_post(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<PostId>,
    IfMatch(expected): IfMatch,
) -> Result<Reply> {
    app.posts.delete(&actor, id, expected).await?;
    Ok(Reply::no_content())
}

/// Replace or move one image or video of your post
#[utoipa::path(
    patch, path = "/v1/posts/{id}/media/{media_id}", tag = "posts", security(("bearer" = [])),
    params(("id" = String, Path, description = "A post's id"), ("media_id" = String, Path, description = "An upload in it"), IfMatch),
    request_body = Placement,
    responses(
        (status = 200, description = "The post after it", body = PostView, headers(("ETag" = String))),
        (status = 409, description = "`edit_conflict` or `upload_removed`"),
    ),
)]
async fn place_media(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<PostId>,
    PathId(media_id): PathId<MediaId, 1>,
    IfMatch(expected): IfMatch,
    JsonBody(placement): JsonBody<Placement>,
) -> Result<Reply> {
    reply(app.posts.place_media(&actor, id, media_id, expected, placement).await?)
}

/// Remove one image or video from your post
#[utoipa::path(
    delete, path = "/v1/posts/{id}/media/{media_id}", tag = "posts", security(("bearer" = [])),
    params(("id" = String, Path, description = "A post's id"), ("media_id" = String, Path, description = "An upload in it"), IfMatch),
    responses(
        (status = 200, description = "The post after it", body = PostView, headers(("ETag" = String))),
        (status = 409, description = "`edit_conflict`"),
    ),
)]
async fn remove_media(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<PostId>,
    PathId(media_id): PathId<MediaId, 1>,
    IfMatch(expected): IfMatch,
) -> Result<Reply> {
    reply(app.posts.remove_media(&actor, id, media_id, expected).await?)
}

/// Like a post
#[utoipa::path(
    put, path = "/v1/posts/{id}/like", tag = "posts", security(("bearer" = [])),
    params(("id" = String, Path, description = "A post's id")),
    responses((status = 204, description = "You like it, however often this is asked")),
)]
async fn like_post(app: State, Signed(actor): Signed, PathId(id): PathId<PostId>) -> Result<Reply> {
    app.posts.set_like(&actor.caller, id, true).await?;
    Ok(Reply::no_content())
}

/// Take back a like
#[utoipa::path(
    delete, path = "/v1/posts/{id}/like", tag = "posts", security(("bearer" = [])),
    params(("id" = String, Path, description = "A post's id")),
    responses((status = 204, description = "You do not like it, however often this is asked")),
)]
async fn unlike_post(app: State, Signed(actor): Signed, PathId(id): PathId<PostId>) -> Result<Reply> {
    app.posts.set_like(&actor.caller, id, false).await?;
    Ok(Reply::no_content())
}

/// Vote in a post's poll
#[utoipa::path(
    put, path = "/v1/posts/{id}/vote", tag = "posts", security(("bearer" = [])),
    params(("id" = String, Path, description = "A post's id")),
    request_body = NewVote,
    responses(
        (status = 200, description = "The poll, with your vote counted once", body = PollView),
        (status = 409, description = "`already_voted` or `poll_closed`"),
    ),
)]
async fn vote(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<PostId>,
    JsonBody(vote): JsonBody<NewVote>,
) -> Result<Reply> {
    Reply::json(&app.posts.vote(&actor.caller, id, vote).await?)
}

pub(super) fn reply(post: PostView) -> Result<Reply> {
    Ok(Reply::json(&post)?.version(post.item.version))
}

pub(super) fn created(post: PostView) -> Result<Reply> {
    let location = format!("/v1/posts/{}", post.item.id);
    Ok(reply(post)?.created(location))
}
