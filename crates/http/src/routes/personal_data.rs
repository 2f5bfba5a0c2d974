use std::sync::Arc;

use axum::http::header::CACHE_CONTROL;
use jishi_app::{Confirmation, PersonalData};
use jishi_kernel::input::Reason;
use jishi_profiles::{OwnStatus, ProfileView};
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::extract::{JsonBody, PathMember, Signed, SignedEvenIfDeactivated};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(set_own_status))
        .routes(routes!(download_personal_data))
        .routes(routes!(erase_self))
        .routes(routes!(erase_member))
}

/// Deactivate yourself, or come back
#[utoipa::path(
    put, path = "/v1/members/{id}/status", tag = "personal data", security(("bearer" = [])),
    params(("id" = String, Path, description = "`me`, or the caller's own id", example = "me")),
    request_body = OwnStatus,
    responses(
        (status = 200, description = "The profile after it", body = ProfileView, headers(("ETag" = String))),
        (status = 409, description = "`edit_conflict`"),
    ),
)]
async fn set_own_status(
    app: State,
    SignedEvenIfDeactivated(actor): SignedEvenIfDeactivated,
    member: PathMember,
    JsonBody(request): JsonBody<OwnStatus>,
) -> Result<Reply> {
    let profile = app.profiles.set_own_status(&actor, member.resolve(&actor.caller)?, request).await?;
    Ok(Reply::json(&profile)?.version(profile.version))
}

/// Download all that is held about you
#[utoipa::path(
    get, path = "/v1/members/{id}/export", tag = "personal data", security(("bearer" = [])),
    params(("id" = String, Path, description = "`me`, or the caller's own id", example = "me")),
    responses((status = 200, description = "One JSON file", body = PersonalData)),
)]
async fn download_personal_data(
    app: State,
    SignedEvenIfDeactivated(actor): SignedEvenIfDeactivated,
    member: PathMember,
) -> Result<Reply> {
    let data = Arc::clone(&app.app).download(&actor, member.resolve(&actor.caller)?).await?;
    Ok(Reply::attachment("personal-data.json", "application/json", data)
        .header(CACHE_CONTROL, "no-store".into()))
}

/// Erase your personal data, at once and for good
#[utoipa::path(
    post, path = "/v1/members/{id}/erasure", tag = "personal data", security(("bearer" = [])),
    params(("id" = String, Path, description = "`me`, or the caller's own id", example = "me")),
    request_body = Confirmation,
    responses((status = 204, description = "It is erased")),
)]
async fn erase_self(
    app: State,
    SignedEvenIfDeactivated(actor): SignedEvenIfDeactivated,
    member: PathMember,
    JsonBody(confirmation): JsonBody<Confirmation>,
) -> Result<Reply> {
    app.erase_self(&actor, member.resolve(&actor.caller)?, confirmation).await?;
    Ok(Reply::no_content())
}

/// Erase a member's personal data, at once and for good
#[utoipa::path(
    post, path = "/v1/admin/members/{id}/erasure", tag = "personal data", security(("bearer" = [])),
    params(("id" = String, Path, description = "A member's id")),
    request_body = Reason,
    responses((status = 204, description = "It is erased, however often this is asked")),
)]
async fn erase_member(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    JsonBody(reason): JsonBody<Reason>,
) -> Result<Reply> {
    app.erase_as_operator(&actor, member.resolve(&actor.caller)?, reason).await?;
    Ok(Reply::no_content())
}
