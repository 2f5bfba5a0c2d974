use axum::http::StatusCode;
use jishi_accounts::operators::{
    NewOperator, Operator, OperatorPatch, OperatorSession, PasswordChange, SignIn,
};
use jishi_kernel::OperatorId;
use jishi_kernel::input::Edit;
use jishi_kernel::page::{Page, PageQuery};
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::creation::{Creation, KeyHeader};
use crate::extract::{Address, IfMatch, JsonBody, PathId, Query, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(sign_in_operator, get_signed_in_operator, sign_out_operator))
        .routes(routes!(change_own_password))
        .routes(routes!(create_operator, list_operators))
        .routes(routes!(get_operator, patch_operator))
}

/// Sign in as an operator
#[utoipa::path(
    post, path = "/v1/auth/operator-session", tag = "operators",
    request_body = SignIn,
    responses(
        (status = 201, description = "The session's token", body = OperatorSession),
        (status = 401, description = "`unauthenticated`: the username or the password is wrong"),
        (status = 403, description = "`forbidden`: the operator is disabled"),
    ),
)]
async fn sign_in_operator(
    app: State,
    Address(address): Address,
    JsonBody(request): JsonBody<SignIn>,
) -> Result<Reply> {
    Ok(Reply::secret(&app.operators.sign_in(address, request).await?)?.status(StatusCode::CREATED))
}

/// Read the operator whose token this is
#[utoipa::path(
    get, path = "/v1/auth/operator-session", tag = "operators", security(("bearer" = [])),
    responses((status = 200, description = "The operator", body = Operator, headers(("ETag" = String)))),
)]
async fn get_signed_in_operator(app: State, Signed(actor): Signed) -> Result<Reply> {
    reply(&app.operators.read(&actor.caller, actor.caller.operator()?.id).await?)
}

/// Sign out as an operator
#[utoipa::path(
    delete, path = "/v1/auth/operator-session", tag = "operators", security(("bearer" = [])),
    responses((status = 204, description = "The token no longer works")),
)]
async fn sign_out_operator(app: State, Signed(actor): Signed) -> Result<Reply> {
    app.operators.sign_out(&actor.caller).await?;
    Ok(Reply::no_content())
}

/// Change your own password, and end your other sessions
#[utoipa::path(
    put, path = "/v1/auth/operator-password", tag = "operators", security(("bearer" = [])),
    request_body = PasswordChange,
    responses((status = 204, description = "It is changed")),
)]
async fn change_own_password(
    app: State,
    Signed(actor): Signed,
    JsonBody(change): JsonBody<PasswordChange>,
) -> Result<Reply> {
    app.operators.change_password(&actor, change).await?;
    Ok(Reply::no_content())
}

/// Create an operator
#[utoipa::path(
    post, path = "/v1/admin/operators", tag = "operators", security(("bearer" = [])),
    params(KeyHeader),
    request_body = NewOperator,
    responses(
        (status = 201, description = "The new operator", body = Operator),
        (status = 409, description = "`already_exists`"),
    ),
)]
async fn create_operator(app: State, Creation { actor, key, new }: Creation<NewOperator>) -> Result<Reply> {
    let operator = app.create_operator(&actor, &key, new).await?;
    Ok(reply(&operator)?.created(format!("/v1/admin/operators/{}", operator.id)))
}

/// List operators, oldest first
#[utoipa::path(
    get, path = "/v1/admin/operators", tag = "operators", security(("bearer" = [])),
    params(PageQuery),
    responses((status = 200, description = "A page of operators", body = Page<Operator>)),
)]
async fn list_operators(app: State, Signed(actor): Signed, Query(query): Query<PageQuery>) -> Result<Reply> {
    Reply::json(&app.operators.list(&actor.caller, query).await?)
}

/// Read an operator
#[utoipa::path(
    get, path = "/v1/admin/operators/{id}", tag = "operators", security(("bearer" = [])),
    params(("id" = String, Path, description = "An operator's id")),
    responses((status = 200, description = "The operator", body = Operator, headers(("ETag" = String)))),
)]
async fn get_operator(app: State, Signed(actor): Signed, PathId(id): PathId<OperatorId>) -> Result<Reply> {
    reply(&app.operators.read(&actor.caller, id).await?)
}

/// Change another operator's role, status or password, with a reason
#[utoipa::path(
    patch, path = "/v1/admin/operators/{id}", tag = "operators", security(("bearer" = [])),
    params(("id" = String, Path, description = "An operator's id"), IfMatch),
    request_body = Edit<OperatorPatch>,
    responses((status = 200, description = "The operator after the edit", body = Operator, headers(("ETag" = String)))),
)]
async fn patch_operator(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<OperatorId>,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<OperatorPatch>>,
) -> Result<Reply> {
    reply(&app.edit_operator(&actor, id, expected, edit).await?)
}

fn reply(operator: &Operator) -> Result<Reply> {
    Ok(Reply::json(operator)?.version(operator.version))
}
