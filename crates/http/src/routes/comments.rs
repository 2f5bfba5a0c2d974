use axum::http::StatusCode;
use jishi_kernel::page::{Page, PageQuery};
use jishi_kernel::{CommentId, PostId};
use jishi_posts::{CommentView, NewComment};
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::creation::{Creation, KeyHeader};
use crate::extract::{PathId, Query, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(create_comment, list_comments))
        .routes(routes!(list_replies))
        .routes(routes!(delete_comment))
}

/// Comment on a post, or reply to a comment
#[utoipa::path(
    post, path = "/v1/posts/{id}/comments", tag = "comments", security(("bearer" = [])),
    params(("id" = String, Path, description = "A post's id"), KeyHeader),
    request_body = NewComment,
    responses((status = 201, description = "The comment", body = CommentView)),
)]
async fn create_comment(
    app: State,
    PathId(id): PathId<PostId>,
    Creation { actor, key, new }: Creation<NewComment>,
) -> Result<Reply> {
    Ok(Reply::json(&app.posts.comment(&actor.caller, &key, id, new).await?)?.status(StatusCode::CREATED))
}

/// List a post's comments, each with its first replies
#[utoipa::path(
    get, path = "/v1/posts/{id}/comments", tag = "comments",
    params(("id" = String, Path, description = "A post's id"), PageQuery),
    responses((status = 200, description = "A page of comments, oldest first", body = Page<CommentView>)),
)]
async fn list_comments(
    app: State,
    PathId(id): PathId<PostId>,
    Query(query): Query<PageQuery>,
) -> Result<Reply> {
    Reply::json(&app.posts.comments(id, query).await?)
}

/// List a comment's replies
#[utoipa::path(
    get, path = "/v1/comments/{id}/replies", tag = "comments",
    params(("id" = String, Path, description = "A comment's id"), PageQuery),
    responses((status = 200, description = "A page of replies, oldest first", body = Page<CommentView>)),
)]
async fn list_replies(
    app: State,
    PathId(id): PathId<CommentId>,
    Query(query): Query<PageQuery>,
) -> Result<Reply> {
    Reply::json(&app.posts.replies(id, query).await?)
}

/// Delete your comment
///
/// Its replies go out of sight with it.
#[utoipa::path(
    delete, path = "/v1/comments/{id}", tag = "comments", security(("bearer" = [])),
    params(("id" = String, Path, description = "A comment's id")),
    responses((status = 204, description = "It is deleted, however often this is asked")),
)]
async fn delete_comment(app: State, Signed(actor): Signed, PathId(id): PathId<CommentId>) -> Result<Reply> {
    app.posts.delete_comment(&actor.caller, id).await?;
    Ok(Reply::no_content())
}
