use jishi_accounts::operators::{
    NewOperator, Operator, OperatorPatch, OperatorSession, PasswordChange, SignIn,
};
use jishi_kernel::OperatorId;
use jishi_kernel::input::Edit;
use jishi_kernel::page::{Page, PageQuery};

use crate::extract::{Address, Creation, IfMatch, JsonBody, PathId, Query, Signed};
use crate::reply::{Created, Json, NoContent, Versioned};
use crate::route::{Route, route, tagged};
use crate::{Result, State};

pub fn routes() -> Vec<Route> {
    tagged(
        "operators",
        [
            sign_in_operator,
            get_signed_in_operator,
            sign_out_operator,
            change_own_password,
            create_operator,
            list_operators,
            get_operator,
            patch_operator,
        ],
    )
}

/// Sign in as an operator
#[route(
    POST,
    "/v1/auth/operator-session",
    open_in_maintenance,
    returns("The session's token"),
    refuses(401, "`unauthenticated`: the username or the password is wrong"),
    refuses(403, "`forbidden`: the operator is disabled")
)]
async fn sign_in_operator(
    app: State,
    Address(address): Address,
    JsonBody(request): JsonBody<SignIn>,
) -> Result<Created<OperatorSession>> {
    Ok(Json::secret(&app.operators.sign_in(address, request).await?)?.created())
}

/// Read the operator whose token this is
#[route(GET, "/v1/auth/operator-session")]
async fn get_signed_in_operator(app: State, Signed(actor): Signed) -> Result<Versioned<Operator>> {
    versioned(&app.operators.read(&actor.caller, actor.caller.operator()?.id).await?)
}

/// Sign out as an operator
#[route(DELETE, "/v1/auth/operator-session", open_in_maintenance, returns("The token no longer works"))]
async fn sign_out_operator(app: State, Signed(actor): Signed) -> Result<NoContent> {
    app.operators.sign_out(&actor.caller).await?;
    Ok(NoContent)
}

/// Change your own password, and end your other sessions
#[route(PUT, "/v1/auth/operator-password")]
async fn change_own_password(
    app: State,
    Signed(actor): Signed,
    JsonBody(change): JsonBody<PasswordChange>,
) -> Result<NoContent> {
    app.operators.change_password(&actor, change).await?;
    Ok(NoContent)
}

/// Create an operator
#[route(POST, "/v1/admin/operators", refuses(409, "`already_exists`"))]
async fn create_operator(
    app: State,
    Creation { actor, key, new }: Creation<NewOperator>,
) -> Result<Created<Operator>> {
    let operator = app.create_operator(&actor, &key, new).await?;
    Ok(versioned(&operator)?.created_at(format!("/v1/admin/operators/{}", operator.id)))
}

/// List operators, oldest first
#[route(GET, "/v1/admin/operators")]
async fn list_operators(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<PageQuery>,
) -> Result<Json<Page<Operator>>> {
    Json::new(&app.operators.list(&actor.caller, query).await?)
}

/// Read an operator
#[route(GET, "/v1/admin/operators/{id}")]
async fn get_operator(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<OperatorId>,
) -> Result<Versioned<Operator>> {
    versioned(&app.operators.read(&actor.caller, id).await?)
}

/// Change another operator's role, status or password, with a reason
#[route(PATCH, "/v1/admin/operators/{id}")]
async fn patch_operator(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<OperatorId>,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<OperatorPatch>>,
) -> Result<Versioned<Operator>> {
    versioned(&app.edit_operator(&actor, id, expected, edit).await?)
}

fn versioned(operator: &Operator) -> Result<Versioned<Operator>> {
    Ok(Json::new(operator)?.version(operator.version))
}
