use jishi_app::NewMember;
use jishi_kernel::Timestamp;
use jishi_kernel::input::{Edit, Reason};
use jishi_kernel::page::{Page, PageQuery};
use jishi_platform::audit::{AuditRecord, Rollback};
use jishi_profiles::{Distribution, ProfileView, StaffPatch, Status, TagCount};
use jishi_server::reply::Reply;
use serde_json::{Map, Value};
use utoipa_axum::routes;

use super::Routes;
use crate::creation::{Creation, KeyHeader};
use crate::extract::{IfMatch, JsonBody, PathMember, Query, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(create_member, list_members))
        .routes(routes!(patch_member_as_operator))
        .routes(routes!(list_member_history))
        .routes(routes!(roll_back_member))
        .routes(routes!(evict_member))
        .routes(routes!(list_operator_tags))
        .routes(routes!(get_completeness_distribution))
}

/// Create a member
#[utoipa::path(
    post, path = "/v1/admin/members", tag = "members", security(("bearer" = [])),
    params(KeyHeader),
    request_body = NewMember,
    responses(
        (status = 201, description = "The new profile", body = ProfileView),
        (status = 409, description = "`already_exists`"),
    ),
)]
async fn create_member(app: State, Creation { actor, key, new }: Creation<NewMember>) -> Result<Reply> {
    let profile = app.create_member(&actor, &key, new).await?;
    Ok(Reply::json(&profile)?.version(profile.version).created(format!("/v1/members/{}", profile.id)))
}

/// List the members who fit every filter
///
/// A searchable extension field is a filter too: `extra.job_title=…` is an exact value, or one item of a list.
#[utoipa::path(
    get, path = "/v1/admin/members", tag = "members", security(("bearer" = [])),
    params(
        ("status" = Option<Status>, Query, description = "Only these. By default, all"),
        ("tag" = Option<String>, Query, description = "An operator tag"),
        ("city" = Option<String>, Query, description = "The member's city is this region, or lies in it"),
        ("nickname_prefix" = Option<String>, Query, description = "The start of the nickname"),
        ("min_completeness" = Option<i64>, Query, description = "Inclusive"),
        ("max_completeness" = Option<i64>, Query, description = "Inclusive"),
        ("created_from" = Option<Timestamp>, Query, description = "Inclusive"),
        ("created_before" = Option<Timestamp>, Query, description = "Exclusive"),
        PageQuery,
    ),
    responses((status = 200, description = "A page of profiles", body = Page<ProfileView>)),
)]
async fn list_members(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<Map<String, Value>>,
) -> Result<Reply> {
    Reply::json(&app.profiles.list(&actor.caller, query).await?)
}

/// Edit a member's profile, with a reason
#[utoipa::path(
    patch, path = "/v1/admin/members/{id}", tag = "members", security(("bearer" = [])),
    params(
        ("id" = String, Path, description = "A member's id"),
        IfMatch,
    ),
    request_body = Edit<StaffPatch>,
    responses(
        (status = 200, description = "The profile after the edit", body = ProfileView, headers(("ETag" = String))),
        (status = 409, description = "`edit_conflict`: the retries were used up; `member_erased`"),
    ),
)]
async fn patch_member_as_operator(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<StaffPatch>>,
) -> Result<Reply> {
    let profile =
        app.profiles.edit_as_operator(&actor, member.resolve(&actor.caller)?, expected, edit).await?;
    Ok(Reply::json(&profile)?.version(profile.version))
}

/// List a profile's versions, newest first
#[utoipa::path(
    get, path = "/v1/admin/members/{id}/history", tag = "members", security(("bearer" = [])),
    params(("id" = String, Path, description = "A member's id"), PageQuery),
    responses((status = 200, description = "A page of audit records, each with its `version`", body = Page<AuditRecord>)),
)]
async fn list_member_history(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    Query(query): Query<PageQuery>,
) -> Result<Reply> {
    Reply::json(&app.profiles.history(&actor.caller, member.resolve(&actor.caller)?, query).await?)
}

/// Bring back the fields and tags of an earlier version, as a new one
///
/// The status stays as it is.
#[utoipa::path(
    post, path = "/v1/admin/members/{id}/rollback", tag = "members", security(("bearer" = [])),
    params(("id" = String, Path, description = "A member's id"), IfMatch),
    request_body = Rollback,
    responses(
        (status = 200, description = "The profile after it", body = ProfileView, headers(("ETag" = String))),
        (status = 409, description = "`history_pruned`, `member_erased` or `edit_conflict`"),
    ),
)]
async fn roll_back_member(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    IfMatch(expected): IfMatch,
    JsonBody(request): JsonBody<Rollback>,
) -> Result<Reply> {
    let profile = app.profiles.roll_back(&actor, member.resolve(&actor.caller)?, expected, request).await?;
    Ok(Reply::json(&profile)?.version(profile.version))
}

/// Evict a profile from every cache
///
/// For rows that were changed by hand. It makes a new version, and renews the search indexes too.
#[utoipa::path(
    post, path = "/v1/admin/members/{id}/eviction", tag = "members", security(("bearer" = [])),
    params(("id" = String, Path, description = "A member's id")),
    request_body = Reason,
    responses(
        (status = 200, description = "The profile as it is stored", body = ProfileView, headers(("ETag" = String))),
        (status = 409, description = "`member_erased` or `edit_conflict`"),
    ),
)]
async fn evict_member(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    JsonBody(reason): JsonBody<Reason>,
) -> Result<Reply> {
    let profile = app.profiles.evict(&actor, member.resolve(&actor.caller)?, reason).await?;
    Ok(Reply::json(&profile)?.version(profile.version))
}

/// Count the members at each score of completeness
#[utoipa::path(
    get, path = "/v1/admin/completeness", tag = "members", security(("bearer" = [])),
    responses((status = 200, description = "The distribution", body = Distribution)),
)]
async fn get_completeness_distribution(app: State, Signed(actor): Signed) -> Result<Reply> {
    Reply::json(&app.profiles.distribution(&actor.caller).await?)
}

/// List the operator tags in use
///
/// By name, each with how many members can read it. Members are counted 500,000 at a time, so among more a
/// tag comes again on a later page.
#[utoipa::path(
    get, path = "/v1/admin/operator-tags", tag = "members", security(("bearer" = [])),
    params(PageQuery),
    responses((status = 200, description = "A page of tags", body = Page<TagCount>)),
)]
async fn list_operator_tags(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<PageQuery>,
) -> Result<Reply> {
    Reply::json(&app.profiles.count_tags(&actor.caller, query).await?)
}
