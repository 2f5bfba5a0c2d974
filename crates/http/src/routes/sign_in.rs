use axum::http::StatusCode;
use jishi_accounts::codes::{CodeRequest, CodeSent, PhoneProof};
use jishi_accounts::sessions::{MemberTokens, RefreshToken};
use jishi_app::SignedIn;
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::creation::{Creator, KeyHeader};
use crate::extract::{Address, JsonBody, PathMember, SignedEvenIfDeactivated};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(send_code))
        .routes(routes!(sign_in_by_code))
        .routes(routes!(refresh_tokens))
        .routes(routes!(revoke_refresh_token))
        .routes(routes!(mint_member_tokens))
        .routes(routes!(end_member_sessions))
}

/// Send a one-time code to a phone
#[utoipa::path(
    post, path = "/v1/auth/codes", tag = "sign-in",
    request_body = CodeRequest,
    responses(
        (status = 200, description = "The SMS gateway has taken the code", body = CodeSent),
        (status = 409, description = "`sms_not_configured`"),
    ),
)]
async fn send_code(
    app: State,
    Address(address): Address,
    JsonBody(request): JsonBody<CodeRequest>,
) -> Result<Reply> {
    Reply::json(&app.codes.send(address, request).await?)
}

/// Sign in with a one-time code
///
/// A phone that no member has becomes a new member.
#[utoipa::path(
    post, path = "/v1/auth/tokens", tag = "sign-in",
    request_body = PhoneProof,
    responses(
        (status = 201, description = "The member's tokens", body = SignedIn),
        (status = 403, description = "`forbidden`: the member is disabled"),
    ),
)]
async fn sign_in_by_code(
    app: State,
    Address(address): Address,
    JsonBody(proof): JsonBody<PhoneProof>,
) -> Result<Reply> {
    Ok(Reply::secret(&app.sign_in_by_code(address, proof).await?)?.status(StatusCode::CREATED))
}

/// Trade a refresh token for new tokens
///
/// Asking again within a minute is safe. After that, a used refresh token ends its session.
#[utoipa::path(
    post, path = "/v1/auth/refresh", tag = "sign-in",
    request_body = RefreshToken,
    responses(
        (status = 200, description = "The next tokens", body = MemberTokens),
        (status = 401, description = "`unauthenticated`: sign in again"),
        (status = 403, description = "`forbidden`: the member is disabled"),
    ),
)]
async fn refresh_tokens(
    app: State,
    Address(address): Address,
    JsonBody(token): JsonBody<RefreshToken>,
) -> Result<Reply> {
    Reply::secret(&app.refresh_tokens(address, token).await?)
}

/// Sign out: end the session of a refresh token
#[utoipa::path(
    post, path = "/v1/auth/revoke", tag = "sign-in",
    request_body = RefreshToken,
    responses((status = 204, description = "The token no longer works, if it ever did")),
)]
async fn revoke_refresh_token(app: State, JsonBody(token): JsonBody<RefreshToken>) -> Result<Reply> {
    app.sessions.revoke(token).await?;
    Ok(Reply::no_content())
}

/// Mint tokens for a member whom you have signed in yourself
#[utoipa::path(
    post, path = "/v1/admin/members/{id}/tokens", tag = "sign-in", security(("bearer" = [])),
    params(("id" = String, Path, description = "A member's id"), KeyHeader),
    responses(
        (status = 201, description = "The member's tokens", body = MemberTokens),
        (status = 409, description = "`member_erased`; for a repeated key, `session_ended`"),
    ),
)]
async fn mint_member_tokens(app: State, creator: Creator, member: PathMember) -> Result<Reply> {
    let member_id = member.resolve(&creator.actor.caller)?;
    let tokens = app.mint_tokens(&creator.actor, &creator.key(&app, b"")?, member_id).await?;
    Ok(Reply::secret(&tokens)?.status(StatusCode::CREATED))
}

/// Sign a member out on every device
///
/// Their refresh tokens stop at once, and their access tokens within two seconds.
#[utoipa::path(
    delete, path = "/v1/members/{id}/sessions", tag = "sign-in", security(("bearer" = [])),
    params(("id" = String, Path, description = "A member's id, or `me`")),
    responses((status = 204, description = "No session is left")),
)]
async fn end_member_sessions(
    app: State,
    SignedEvenIfDeactivated(actor): SignedEvenIfDeactivated,
    member: PathMember,
) -> Result<Reply> {
    app.end_sessions(&actor, member.resolve(&actor.caller)?).await?;
    Ok(Reply::no_content())
}
