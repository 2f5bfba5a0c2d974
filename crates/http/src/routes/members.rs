use jishi_app::Overview;
use jishi_kernel::page::Page;
use jishi_profiles::{BatchGet, ProfileBatch, ProfilePatch, ProfileView, SearchQuery};

use crate::extract::{
    IfMatch, JsonBody, MergePatch, PathMember, PathSelf, Query, Signed, SignedEvenIfDeactivated,
};
use crate::reply::{Json, Versioned};
use crate::route::{Route, route, tagged};
use crate::{Result, State};

pub fn routes() -> Vec<Route> {
    tagged("members", [get_member, patch_member, batch_get_members, search_members, get_overview])
}

/// Read a profile, as the caller may see it
#[route(GET, "/v1/members/{id}")]
async fn get_member(
    app: State,
    SignedEvenIfDeactivated(actor): SignedEvenIfDeactivated,
    member: PathMember,
) -> Result<Versioned<ProfileView>> {
    let (version, json) = app.profiles.read(&actor.caller, member.resolve(&actor.caller)?).await?;
    Ok(Json::rendered(json).version(version))
}

/// Edit your own profile
#[route(PATCH, "/v1/members/{id}", refuses(409, "`edit_conflict`: the retries were used up"))]
async fn patch_member(
    app: State,
    Signed(actor): Signed,
    member: PathSelf,
    IfMatch(expected): IfMatch,
    MergePatch(patch): MergePatch<ProfilePatch>,
) -> Result<Versioned<ProfileView>> {
    let profile = app.profiles.edit_own(&actor, member.resolve(&actor.caller)?, expected, patch).await?;
    Ok(Json::new(&profile)?.version(profile.version))
}

/// Read up to 500 profiles
///
/// A field that is named in `fields` but not granted gives 403.
#[route(POST, "/v1/members/batch-get", read_only, returns("Those that were found"))]
async fn batch_get_members(
    app: State,
    Signed(actor): Signed,
    JsonBody(request): JsonBody<BatchGet>,
) -> Result<Json<ProfileBatch>> {
    Json::new(&app.profiles.batch_get(&actor.caller, request).await?)
}

/// Find active members by the start of their nickname
///
/// Case and full-width forms do not matter. The list is in the order of the nicknames.
#[route(GET, "/v1/members/search")]
async fn search_members(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<SearchQuery>,
) -> Result<Json<Page<ProfileView>>> {
    Json::new(&app.profiles.search(&actor.caller, query).await?)
}

/// Read your own page: profile, verification, points and tier
#[route(GET, "/v1/members/{id}/overview", returns("All that the page shows"))]
async fn get_overview(app: State, Signed(actor): Signed, member: PathSelf) -> Result<Json<Overview>> {
    Json::new(&app.overview(&actor, member.resolve(&actor.caller)?).await?)
}
