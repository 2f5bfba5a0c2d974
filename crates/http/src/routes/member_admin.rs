use jishi_app::NewMember;
use jishi_kernel::Timestamp;
use jishi_kernel::input::{Digits, Edit, Field, Reason, Request};
use jishi_kernel::page::{Page, PageQuery};
use jishi_platform::audit::{AuditRecord, Rollback};
use jishi_profiles::{Distribution, MemberStatus, ProfileView, StaffPatch, TagCount};
use serde_json::{Map, Value};

use crate::extract::{Creation, IfMatch, JsonBody, PathMember, Query, QueryAs, Signed};
use crate::reply::{Created, Json, Versioned};
use crate::route::{Route, route, tagged};
use crate::{Result, State};

pub fn routes() -> Vec<Route> {
    tagged(
        "members",
        [
            create_member,
            list_members,
            patch_member_as_operator,
            list_member_history,
            roll_back_member,
            evict_member,
            get_completeness_distribution,
            list_operator_tags,
        ],
    )
}

/// Create a member
#[route(POST, "/v1/admin/members", refuses(409, "`already_exists`"))]
async fn create_member(
    app: State,
    Creation { actor, key, new }: Creation<NewMember>,
) -> Result<Created<ProfileView>> {
    let profile = app.create_member(&actor, &key, new).await?;
    Ok(Json::new(&profile)?.version(profile.version).created_at(format!("/v1/members/{}", profile.id)))
}

#[derive(Request)]
#[request(query)]
#[expect(dead_code, reason = "it only describes the filters that have fixed names")]
struct MemberFilters {
    /// Only these. By default, all.
    status: Field<MemberStatus>,
    /// An operator tag.
    tag: Field<String>,
    /// The member's city is this region, or lies in it.
    city: Field<String>,
    /// The start of the nickname.
    nickname_prefix: Field<String>,
    /// Inclusive.
    min_completeness: Field<Digits<0, 100>>,
    /// Inclusive.
    max_completeness: Field<Digits<0, 100>>,
    /// Inclusive.
    created_from: Field<Timestamp>,
    /// Exclusive.
    created_before: Field<Timestamp>,
    #[request(flatten)]
    page: PageQuery,
}

/// List the members who fit every filter
///
/// A searchable extension field is a filter too: `extra.job_title=…` is an exact value, or one item of a list.
#[route(GET, "/v1/admin/members")]
async fn list_members(
    app: State,
    Signed(actor): Signed,
    QueryAs(query, _): QueryAs<Map<String, Value>, MemberFilters>,
) -> Result<Json<Page<ProfileView>>> {
    Json::new(&app.profiles.list(&actor.caller, query).await?)
}

/// Edit a member's profile, with a reason
#[route(
    PATCH,
    "/v1/admin/members/{id}",
    refuses(409, "`edit_conflict`: the retries were used up; `member_erased`")
)]
async fn patch_member_as_operator(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<StaffPatch>>,
) -> Result<Versioned<ProfileView>> {
    let profile =
        app.profiles.edit_as_operator(&actor, member.resolve(&actor.caller)?, expected, edit).await?;
    Ok(Json::new(&profile)?.version(profile.version))
}

/// List a profile's versions, newest first
#[route(GET, "/v1/admin/members/{id}/history", returns("A page of audit records, each with its `version`"))]
async fn list_member_history(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    Query(query): Query<PageQuery>,
) -> Result<Json<Page<AuditRecord>>> {
    Json::new(&app.profiles.history(&actor.caller, member.resolve(&actor.caller)?, query).await?)
}

/// Bring back the fields and tags of an earlier version, as a new one
///
/// The status stays as it is.
#[route(
    POST,
    "/v1/admin/members/{id}/rollback",
    refuses(409, "`history_pruned`, `member_erased` or `edit_conflict`")
)]
async fn roll_back_member(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    IfMatch(expected): IfMatch,
    JsonBody(request): JsonBody<Rollback>,
) -> Result<Versioned<ProfileView>> {
    let profile = app.profiles.roll_back(&actor, member.resolve(&actor.caller)?, expected, request).await?;
    Ok(Json::new(&profile)?.version(profile.version))
}

/// Evict a profile from every cache
///
/// For rows that were changed by hand. It makes a new version, and renews the search indexes too.
#[route(
    POST,
    "/v1/admin/members/{id}/eviction",
    returns("The profile as it is stored"),
    refuses(409, "`member_erased` or `edit_conflict`")
)]
async fn evict_member(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    JsonBody(reason): JsonBody<Reason>,
) -> Result<Versioned<ProfileView>> {
    let profile = app.profiles.evict(&actor, member.resolve(&actor.caller)?, reason).await?;
    Ok(Json::new(&profile)?.version(profile.version))
}

/// Count the members at each score of completeness
#[route(GET, "/v1/admin/completeness")]
async fn get_completeness_distribution(app: State, Signed(actor): Signed) -> Result<Json<Distribution>> {
    Json::new(&app.profiles.distribution(&actor.caller).await?)
}

/// List the operator tags in use
///
/// By name, each with how many members can read it. Members are counted 500,000 at a time, so among more a
/// tag comes again on a later page.
#[route(GET, "/v1/admin/operator-tags")]
async fn list_operator_tags(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<PageQuery>,
) -> Result<Json<Page<TagCount>>> {
    Json::new(&app.profiles.count_tags(&actor.caller, query).await?)
}
