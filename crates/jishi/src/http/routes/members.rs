use jishi_app::NewMember;
use jishi_kernel::input::Edit;
use jishi_profiles::{OperatorProfilePatch, ProfilePatch, ProfileView};
use utoipa_axum::routes;

use super::Routes;
use crate::http::extract::{IfMatch, JsonBody, PathMember, Signed};
use crate::http::reply::Reply;
use crate::http::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(create_member))
        .routes(routes!(get_member, patch_member))
        .routes(routes!(patch_member_as_operator))
}

/// Create a member
#[utoipa::path(
    post, path = "/v1/admin/members", tag = "members", security(("bearer" = [])),
    request_body = NewMember,
    responses(
        (status = 201, description = "The new profile", body = ProfileView),
        (status = 409, description = "`already_exists`"),
    ),
)]
async fn create_member(
    app: State,
    Signed(actor): Signed,
    JsonBody(new): JsonBody<NewMember>,
) -> Result<Reply> {
    let profile = app.create_member(&actor, new).await?;
    Ok(Reply::json(&profile)?.version(profile.version).created(format!("/v1/members/{}", profile.id)))
}

/// Read a profile, as the caller may see it
#[utoipa::path(
    get, path = "/v1/members/{id}", tag = "members", security(("bearer" = [])),
    params(("id" = String, Path, description = "A member's id, or `me`")),
    responses((status = 200, description = "The profile", body = ProfileView, headers(("ETag" = String)))),
)]
async fn get_member(app: State, Signed(actor): Signed, member: PathMember) -> Result<Reply> {
    let (version, json) = app.profiles.read(&actor.caller, member.resolve(&actor.caller)?).await?;
    Ok(Reply::ready(json).version(version))
}

/// Edit your own profile
#[utoipa::path(
    patch, path = "/v1/members/{id}", tag = "members", security(("bearer" = [])),
    params(
        ("id" = String, Path, description = "`me`, or the caller's own id", example = "me"),
        IfMatch,
    ),
    request_body(content((ProfilePatch = "application/merge-patch+json"), (ProfilePatch = "application/json"))),
    responses(
        (status = 200, description = "The profile after the edit", body = ProfileView, headers(("ETag" = String))),
        (status = 409, description = "`edit_conflict`: the retries were used up"),
    ),
)]
async fn patch_member(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    IfMatch(expected): IfMatch,
    JsonBody(patch): JsonBody<ProfilePatch>,
) -> Result<Reply> {
    let profile = app.profiles.edit_own(&actor, member.resolve(&actor.caller)?, expected, patch).await?;
    Ok(Reply::json(&profile)?.version(profile.version))
}

/// Edit a member's profile, with a reason
#[utoipa::path(
    patch, path = "/v1/admin/members/{id}", tag = "members", security(("bearer" = [])),
    params(
        ("id" = String, Path, description = "A member's id"),
        IfMatch,
    ),
    request_body = Edit<OperatorProfilePatch>,
    responses(
        (status = 200, description = "The profile after the edit", body = ProfileView, headers(("ETag" = String))),
        (status = 409, description = "`edit_conflict`: the retries were used up"),
    ),
)]
async fn patch_member_as_operator(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<OperatorProfilePatch>>,
) -> Result<Reply> {
    let profile =
        app.profiles.edit_as_operator(&actor, member.resolve(&actor.caller)?, expected, edit).await?;
    Ok(Reply::json(&profile)?.version(profile.version))
}
