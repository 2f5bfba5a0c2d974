use axum::http::StatusCode;
use jishi_app::Overview;
use jishi_kernel::input::{Edit, Reason};
use jishi_kernel::page::{Page, PageQuery};
use jishi_kernel::{EntryId, MemberId};
use jishi_points::{CheckIn, Entry, EntryQuery, Kind, NewEntry, Receipt, RulesPatch, RulesView, Summary};
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::extract::{IdempotencyKey, IfMatch, JsonBody, PathId, PathMember, Query, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(get_overview))
        .routes(routes!(get_points))
        .routes(routes!(list_points_entries, post_points_entry))
        .routes(routes!(get_points_entry))
        .routes(routes!(reverse_points_entry))
        .routes(routes!(check_in))
        .routes(routes!(get_points_rules))
        .routes(routes!(patch_points_rules))
}

fn location(member_id: MemberId, entry_id: EntryId) -> String {
    format!("/v1/members/{member_id}/points/entries/{entry_id}")
}

/// Read your own page: profile, verification, points and tier
#[utoipa::path(
    get, path = "/v1/members/{id}/overview", tag = "members", security(("bearer" = [])),
    params(("id" = String, Path, description = "`me`, or the caller's own id", example = "me")),
    responses((status = 200, description = "All that the page shows", body = Overview)),
)]
async fn get_overview(app: State, Signed(actor): Signed, member: PathMember) -> Result<Reply> {
    Reply::json(&app.overview(&actor, member.resolve(&actor.caller)?).await?)
}

/// Read a member's balance and tier
#[utoipa::path(
    get, path = "/v1/members/{id}/points", tag = "points", security(("bearer" = [])),
    params(("id" = String, Path, description = "A member's id, or `me`")),
    responses((status = 200, description = "Of the entries that are settled", body = Summary)),
)]
async fn get_points(app: State, Signed(actor): Signed, member: PathMember) -> Result<Reply> {
    Reply::json(&app.read_points(&actor.caller, member.resolve(&actor.caller)?).await?)
}

/// Give or spend points
///
/// A repeat with the same key answers as the first time. An operator's entry is audited.
#[utoipa::path(
    post, path = "/v1/members/{id}/points/entries", tag = "points", security(("bearer" = [])),
    params(("id" = String, Path, description = "A member's id"), IdempotencyKey),
    request_body = NewEntry,
    responses(
        (status = 201, description = "The entry is committed", body = Receipt, headers(("Location" = String))),
        (
            status = 202, description = "In write-behind mode, it is accepted provisionally; poll `Location`",
            body = Receipt, headers(("Location" = String)),
        ),
        (status = 409, description = "`insufficient_points`, `points_cap_exceeded` or `member_erased`"),
        (status = 422, description = "`invalid`, or `idempotency_key_reused`: the key names another amount or reason"),
    ),
)]
async fn post_points_entry(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    IdempotencyKey(key): IdempotencyKey,
    JsonBody(new): JsonBody<NewEntry>,
) -> Result<Reply> {
    let member_id = member.resolve(&actor.caller)?;
    let receipt = app.post_points(&actor, member_id, key, new).await?;
    let reply = Reply::json(&receipt)?.created(location(member_id, receipt.id));
    Ok(if receipt.is_provisional { reply.status(StatusCode::ACCEPTED) } else { reply })
}

/// Read a member's statement, newest first
#[utoipa::path(
    get, path = "/v1/members/{id}/points/entries", tag = "points", security(("bearer" = [])),
    params(
        ("id" = String, Path, description = "A member's id, or `me`"),
        ("kind" = Option<Kind>, Query, description = "Only these"),
        ("status" = Option<String>, Query, description = "`settled`, which is the default, or `rejected`"),
        PageQuery,
    ),
    responses((status = 200, description = "A page of entries", body = Page<Entry>)),
)]
async fn list_points_entries(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    Query(query): Query<EntryQuery>,
) -> Result<Reply> {
    Reply::json(&app.list_points_entries(&actor.caller, member.resolve(&actor.caller)?, query).await?)
}

/// Read an entry
///
/// A queued one that Redis has lost is not found.
#[utoipa::path(
    get, path = "/v1/members/{id}/points/entries/{entry_id}", tag = "points", security(("bearer" = [])),
    params(
        ("id" = String, Path, description = "A member's id, or `me`"),
        ("entry_id" = String, Path, description = "An entry's id"),
    ),
    responses((status = 200, description = "The entry", body = Entry)),
)]
async fn get_points_entry(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    PathId(entry_id): PathId<EntryId, 1>,
) -> Result<Reply> {
    Reply::json(&app.read_points_entry(&actor.caller, member.resolve(&actor.caller)?, entry_id).await?)
}

/// Reverse an entry
///
/// An entry is undone once, and a repeat answers with that reversal.
#[utoipa::path(
    post, path = "/v1/members/{id}/points/entries/{entry_id}/reversal", tag = "points", security(("bearer" = [])),
    params(
        ("id" = String, Path, description = "A member's id"),
        ("entry_id" = String, Path, description = "An entry's id"),
    ),
    request_body = Reason,
    responses(
        (status = 201, description = "The reversal is committed", body = Receipt, headers(("Location" = String))),
        (status = 409, description = "`insufficient_points`, `points_cap_exceeded`, `not_reversible` or `member_erased`"),
    ),
)]
async fn reverse_points_entry(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    PathId(entry_id): PathId<EntryId, 1>,
    JsonBody(reason): JsonBody<Reason>,
) -> Result<Reply> {
    let member_id = member.resolve(&actor.caller)?;
    let receipt = app.reverse_points(&actor, member_id, entry_id, reason).await?;
    Ok(Reply::json(&receipt)?.created(location(member_id, receipt.id)))
}

/// Check in for today
#[utoipa::path(
    post, path = "/v1/members/{id}/check-ins", tag = "points", security(("bearer" = [])),
    params(("id" = String, Path, description = "`me`, or the caller's own id", example = "me")),
    responses(
        (status = 201, description = "The first of this local day", body = CheckIn, headers(("Location" = String))),
        (status = 200, description = "A repeat, which answers with the first and gives nothing", body = CheckIn),
        (status = 409, description = "`points_cap_exceeded`"),
    ),
)]
async fn check_in(app: State, Signed(actor): Signed, member: PathMember) -> Result<Reply> {
    let member_id = member.resolve(&actor.caller)?;
    let check_in = app.check_in(&actor.caller, member_id).await?;
    let reply = Reply::json(&check_in)?;
    Ok(if check_in.is_repeat { reply } else { reply.created(location(member_id, check_in.receipt.id)) })
}

/// Read the tiers and the earning rules
#[utoipa::path(
    get, path = "/v1/points-rules", tag = "points",
    responses((status = 200, description = "The rules", body = RulesView, headers(("ETag" = String)))),
)]
async fn get_points_rules(app: State) -> Result<Reply> {
    let rules = app.points.rules();
    Ok(Reply::json(&rules)?.version(rules.version))
}

/// Change the tiers or the earning rules
///
/// New thresholds hold at once, and a job then sends the event of each member whose level has changed.
#[utoipa::path(
    patch, path = "/v1/admin/points-rules", tag = "points", security(("bearer" = [])),
    params(IfMatch),
    request_body = Edit<RulesPatch>,
    responses((status = 200, description = "The rules after the edit", body = RulesView, headers(("ETag" = String)))),
)]
async fn patch_points_rules(
    app: State,
    Signed(actor): Signed,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<RulesPatch>>,
) -> Result<Reply> {
    let rules = app.points.edit_rules(&actor, expected, edit).await?;
    Ok(Reply::json(&rules)?.version(rules.version))
}
