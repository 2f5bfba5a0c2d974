use axum::http::StatusCode;
use jishi_kernel::input::{Edit, Reason};
use jishi_kernel::page::{Page, PageQuery};
use jishi_kernel::{CommentId, PostId, ReportId};
use jishi_posts::{
    CommentPatch, CommentQuery, CommentView, Moderation, NewReport, PostItem, PostQuery, PostView,
    QueuedReport, Report, ReportQuery,
};
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::{Routes, posts};
use crate::creation::{Creation, KeyHeader};
use crate::extract::{IfMatch, JsonBody, PathId, Query, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(create_report))
        .routes(routes!(list_reports))
        .routes(routes!(dismiss_report))
        .routes(routes!(list_posts_as_operator))
        .routes(routes!(get_post_as_operator, moderate_post))
        .routes(routes!(list_comments_as_operator))
        .routes(routes!(moderate_comment))
}

/// Report a post or a comment
#[utoipa::path(
    post, path = "/v1/reports", tag = "moderation", security(("bearer" = [])),
    params(KeyHeader),
    request_body = NewReport,
    responses((status = 201, description = "Your report of it, the same one however often this is asked", body = Report)),
)]
async fn create_report(app: State, Creation { actor, key, new }: Creation<NewReport>) -> Result<Reply> {
    Ok(Reply::json(&app.posts.report(&actor.caller, &key, new).await?)?.status(StatusCode::CREATED))
}

/// The queue of reports
#[utoipa::path(
    get, path = "/v1/admin/reports", tag = "moderation", security(("bearer" = [])),
    params(ReportQuery, PageQuery),
    responses((status = 200, description = "A page of reports, oldest first", body = Page<QueuedReport>)),
)]
async fn list_reports(app: State, Signed(actor): Signed, Query(query): Query<ReportQuery>) -> Result<Reply> {
    Reply::json(&app.posts.list_reports(&actor.caller, query).await?)
}

/// Dismiss a report, and the others of the same thing
#[utoipa::path(
    post, path = "/v1/admin/reports/{id}/dismissal", tag = "moderation", security(("bearer" = [])),
    params(("id" = String, Path, description = "A report's id")),
    request_body = Reason,
    responses(
        (status = 200, description = "The report", body = Report),
        (status = 409, description = "`report_closed`"),
    ),
)]
async fn dismiss_report(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<ReportId>,
    JsonBody(reason): JsonBody<Reason>,
) -> Result<Reply> {
    Reply::json(&app.posts.dismiss_report(&actor, id, reason).await?)
}

/// List posts of any status
#[utoipa::path(
    get, path = "/v1/admin/posts", tag = "moderation", security(("bearer" = [])),
    params(PostQuery, PageQuery),
    responses(
        (status = 200, description = "A page of posts, newest first", body = Page<PostItem>),
        (status = 404, description = "`not_found`: the section"),
    ),
)]
async fn list_posts_as_operator(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<PostQuery>,
) -> Result<Reply> {
    Reply::json(&app.posts.list_any(&actor.caller, query).await?)
}

/// Read a post, even if it is hidden or deleted
#[utoipa::path(
    get, path = "/v1/admin/posts/{id}", tag = "moderation", security(("bearer" = [])),
    params(("id" = String, Path, description = "A post's id")),
    responses((status = 200, description = "The post", body = PostView, headers(("ETag" = String)))),
)]
async fn get_post_as_operator(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<PostId>,
) -> Result<Reply> {
    posts::reply(app.posts.read_any(&actor.caller, id).await?)
}

/// Hide, restore, pin or move a post, or set its summary or focal point
#[utoipa::path(
    patch, path = "/v1/admin/posts/{id}", tag = "moderation", security(("bearer" = [])),
    params(("id" = String, Path, description = "A post's id"), IfMatch),
    request_body = Edit<Moderation>,
    responses(
        (status = 200, description = "The post after it", body = PostView, headers(("ETag" = String))),
        (status = 409, description = "`content_deleted`, `too_many_pinned` or `edit_conflict`"),
    ),
)]
async fn moderate_post(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<PostId>,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<Moderation>>,
) -> Result<Reply> {
    posts::reply(app.posts.moderate(&actor, id, expected, edit).await?)
}

/// List comments and replies of any status
#[utoipa::path(
    get, path = "/v1/admin/comments", tag = "moderation", security(("bearer" = [])),
    params(CommentQuery, PageQuery),
    responses((status = 200, description = "A page of comments, newest first", body = Page<CommentView>)),
)]
async fn list_comments_as_operator(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<CommentQuery>,
) -> Result<Reply> {
    Reply::json(&app.posts.list_any_comments(&actor.caller, query).await?)
}

/// Hide or restore a comment
#[utoipa::path(
    patch, path = "/v1/admin/comments/{id}", tag = "moderation", security(("bearer" = [])),
    params(("id" = String, Path, description = "A comment's id"), IfMatch),
    request_body = Edit<CommentPatch>,
    responses(
        (status = 200, description = "The comment after it", body = CommentView, headers(("ETag" = String))),
        (status = 409, description = "`content_deleted`"),
    ),
)]
async fn moderate_comment(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<CommentId>,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<CommentPatch>>,
) -> Result<Reply> {
    let comment = app.posts.moderate_comment(&actor, id, expected, edit).await?;
    Ok(Reply::json(&comment)?.version(comment.version))
}
