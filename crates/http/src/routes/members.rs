use jishi_kernel::page::{Page, PageQuery};
use jishi_profiles::{BatchGet, ProfileBatch, ProfilePatch, ProfileView, SearchQuery};
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::extract::{IfMatch, JsonBody, PathMember, Query, Signed, SignedEvenIfDeactivated};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(get_member, patch_member))
        .routes(routes!(batch_get_members))
        .routes(routes!(search_members))
}

/// Read a profile, as the caller may see it
#[utoipa::path(
    get, path = "/v1/members/{id}", tag = "members", security(("bearer" = [])),
    params(("id" = String, Path, description = "A member's id, or `me`")),
    responses((status = 200, description = "The profile", body = ProfileView, headers(("ETag" = String)))),
)]
async fn get_member(
    app: State,
    SignedEvenIfDeactivated(actor): SignedEvenIfDeactivated,
    member: PathMember,
) -> Result<Reply> {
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

/// Read up to 500 profiles
///
/// A field that is named in `fields` but not granted gives 403.
#[utoipa::path(
    post, path = "/v1/members/batch-get", tag = "members", security(("bearer" = [])),
    request_body = BatchGet,
    responses((status = 200, description = "Those that were found", body = ProfileBatch)),
)]
async fn batch_get_members(
    app: State,
    Signed(actor): Signed,
    JsonBody(request): JsonBody<BatchGet>,
) -> Result<Reply> {
    Reply::json(&app.profiles.batch_get(&actor.caller, request).await?)
}

/// Find active members by the start of their nickname
///
/// Case and full-width forms do not matter. The list is in the order of the nicknames.
#[utoipa::path(
    get, path = "/v1/members/search", tag = "members", security(("bearer" = [])),
    params(
        ("nickname_prefix" = String, Query, description = "1 to 64 characters"),
        ("fields" = Option<String>, Query, description = "Only these, comma-separated"),
        PageQuery,
    ),
    responses((status = 200, description = "A page of profiles", body = Page<ProfileView>)),
)]
async fn search_members(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<SearchQuery>,
) -> Result<Reply> {
    Reply::json(&app.profiles.search(&actor.caller, query).await?)
}
