use axum::http::HeaderMap;
use jishi_accounts::account::{self, Account, AccountLookup, AccountPatch};
use jishi_accounts::codes::PhoneProof;
use jishi_kernel::input::Edit;
use jishi_server::headers::bearer_token;
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::extract::{IfMatch, JsonBody, PathMember, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(get_account))
        .routes(routes!(set_own_phone))
        .routes(routes!(patch_account))
        .routes(routes!(look_up_account))
}

/// Read a member's contact details and legal identity
///
/// Anyone but the member gets them masked, and leaves an audit record.
#[utoipa::path(
    get, path = "/v1/members/{id}/account", tag = "accounts", security(("bearer" = [])),
    params(("id" = String, Path, description = "A member's id, or `me`")),
    responses((status = 200, description = "The account", body = Account, headers(("ETag" = String)))),
)]
async fn get_account(app: State, Signed(actor): Signed, member: PathMember) -> Result<Reply> {
    reply(&app.read_account(&actor, member.resolve(&actor.caller)?).await?)
}

/// Bind your phone, with a code that was sent to it
///
/// Replacing a phone ends your other sessions.
#[utoipa::path(
    put, path = "/v1/members/{id}/phone", tag = "accounts", security(("bearer" = [])),
    params(("id" = String, Path, description = "`me`, or the caller's own id", example = "me")),
    request_body = PhoneProof,
    responses((status = 200, description = "The account", body = Account, headers(("ETag" = String)))),
)]
async fn set_own_phone(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    headers: HeaderMap,
    JsonBody(proof): JsonBody<PhoneProof>,
) -> Result<Reply> {
    reply(&app.set_own_phone(&actor, bearer_token(&headers)?, member.resolve(&actor.caller)?, proof).await?)
}

/// Edit a member's account, with a reason
///
/// Replacing or clearing a phone ends the member's sessions.
#[utoipa::path(
    patch, path = "/v1/admin/members/{id}/account", tag = "accounts", security(("bearer" = [])),
    params(("id" = String, Path, description = "A member's id"), IfMatch),
    request_body = Edit<AccountPatch>,
    responses(
        (status = 200, description = "The account, masked", body = Account, headers(("ETag" = String))),
        (status = 409, description = "`member_erased`"),
    ),
)]
async fn patch_account(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<AccountPatch>>,
) -> Result<Reply> {
    reply(&app.edit_account(&actor, member.resolve(&actor.caller)?, expected, edit).await?)
}

/// Find the account that has a phone or a subject
///
/// A POST, so that the phone stays out of access logs. A match leaves an audit record.
#[utoipa::path(
    post, path = "/v1/admin/accounts/lookup", tag = "accounts", security(("bearer" = [])),
    request_body = AccountLookup,
    responses(
        (status = 200, description = "The account, masked", body = Account, headers(("ETag" = String))),
        (status = 404, description = "`not_found`"),
    ),
)]
async fn look_up_account(
    app: State,
    Signed(actor): Signed,
    JsonBody(lookup): JsonBody<AccountLookup>,
) -> Result<Reply> {
    reply(&account::look_up(&app.platform, &actor, lookup).await?)
}

fn reply(account: &Account) -> Result<Reply> {
    Ok(Reply::secret(account)?.version(account.version))
}
