use jishi_kernel::SectionId;
use jishi_kernel::input::{Edit, Reason};
use jishi_kernel::page::{Page, PageQuery};
use jishi_platform::audit::Rollback;
use jishi_posts::{Merge, Section, SectionPatch};
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::creation::{Creation, KeyHeader};
use crate::extract::{IfMatch, JsonBody, PathId, Query, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_sections))
        .routes(routes!(get_section))
        .routes(routes!(create_section, list_sections_as_operator))
        .routes(routes!(get_section_as_operator, patch_section))
        .routes(routes!(merge_section))
        .routes(routes!(unmerge_section))
        .routes(routes!(roll_back_section))
}

/// List the visible sections, in their order
#[utoipa::path(
    get, path = "/v1/sections", tag = "sections",
    params(PageQuery),
    responses((status = 200, description = "A page of sections; up to 100 by default", body = Page<Section>)),
)]
async fn list_sections(app: State, Query(query): Query<PageQuery>) -> Result<Reply> {
    Reply::json(&app.posts.list_sections(query).await?)
}

/// Read a section
#[utoipa::path(
    get, path = "/v1/sections/{id}", tag = "sections",
    params(("id" = String, Path, description = "A section's id")),
    responses((status = 200, description = "The section", body = Section, headers(("ETag" = String)))),
)]
async fn get_section(app: State, PathId(id): PathId<SectionId>) -> Result<Reply> {
    reply(app.posts.read_section(id).await?)
}

/// Create a section
#[utoipa::path(
    post, path = "/v1/admin/sections", tag = "sections", security(("bearer" = [])),
    params(KeyHeader),
    request_body = SectionPatch,
    responses(
        (status = 201, description = "The new section", body = Section),
        (status = 409, description = "`too_many_sections`"),
    ),
)]
async fn create_section(app: State, Creation { actor, key, new }: Creation<SectionPatch>) -> Result<Reply> {
    let section = app.posts.create_section(&actor, &key, new).await?;
    let location = format!("/v1/sections/{}", section.id);
    Ok(reply(section)?.created(location))
}

/// List all sections, hidden and merged ones too
#[utoipa::path(
    get, path = "/v1/admin/sections", tag = "sections", security(("bearer" = [])),
    params(PageQuery),
    responses((status = 200, description = "A page of sections; all by default", body = Page<Section>)),
)]
async fn list_sections_as_operator(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<PageQuery>,
) -> Result<Reply> {
    Reply::json(&app.posts.list_all_sections(&actor.caller, query).await?)
}

/// Read a section, even if it is hidden
#[utoipa::path(
    get, path = "/v1/admin/sections/{id}", tag = "sections", security(("bearer" = [])),
    params(("id" = String, Path, description = "A section's id")),
    responses((status = 200, description = "The section", body = Section, headers(("ETag" = String)))),
)]
async fn get_section_as_operator(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SectionId>,
) -> Result<Reply> {
    reply(app.posts.read_any_section(&actor.caller, id).await?)
}

/// Edit or hide a section, with a reason
#[utoipa::path(
    patch, path = "/v1/admin/sections/{id}", tag = "sections", security(("bearer" = [])),
    params(("id" = String, Path, description = "A section's id"), IfMatch),
    request_body = Edit<SectionPatch>,
    responses((status = 200, description = "The section after the edit", body = Section, headers(("ETag" = String)))),
)]
async fn patch_section(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SectionId>,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<SectionPatch>>,
) -> Result<Reply> {
    reply(app.posts.edit_section(&actor, id, expected, edit).await?)
}

/// Merge a section into another
///
/// Its posts show there from then on.
#[utoipa::path(
    post, path = "/v1/admin/sections/{id}/merge", tag = "sections", security(("bearer" = [])),
    params(("id" = String, Path, description = "A section's id"), IfMatch),
    request_body = Merge,
    responses(
        (status = 200, description = "The merged section", body = Section, headers(("ETag" = String))),
        (status = 409, description = "`already_merged`, `circular_merge`, `status_differs` or `too_many_merged`"),
    ),
)]
async fn merge_section(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SectionId>,
    IfMatch(expected): IfMatch,
    JsonBody(merge): JsonBody<Merge>,
) -> Result<Reply> {
    reply(app.posts.merge_section(&actor, id, expected, merge).await?)
}

/// Undo a section's merge
///
/// Each of its posts is back where it was.
#[utoipa::path(
    post, path = "/v1/admin/sections/{id}/unmerge", tag = "sections", security(("bearer" = [])),
    params(("id" = String, Path, description = "A section's id"), IfMatch),
    request_body = Reason,
    responses((status = 200, description = "The section, on its own again", body = Section, headers(("ETag" = String)))),
)]
async fn unmerge_section(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SectionId>,
    IfMatch(expected): IfMatch,
    JsonBody(reason): JsonBody<Reason>,
) -> Result<Reply> {
    reply(app.posts.unmerge_section(&actor, id, expected, reason).await?)
}

/// Take a section back to an earlier version
///
/// `GET /v1/admin/audit?target=sections/ID` lists its versions.
#[utoipa::path(
    post, path = "/v1/admin/sections/{id}/rollback", tag = "sections", security(("bearer" = [])),
    params(("id" = String, Path, description = "A section's id"), IfMatch),
    request_body = Rollback,
    responses(
        (status = 200, description = "The section, at a new version", body = Section, headers(("ETag" = String))),
        (status = 409, description = "`history_pruned`, `circular_merge`, `status_differs` or `too_many_merged`"),
    ),
)]
async fn roll_back_section(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SectionId>,
    IfMatch(expected): IfMatch,
    JsonBody(request): JsonBody<Rollback>,
) -> Result<Reply> {
    reply(app.posts.roll_back_section(&actor, id, expected, request).await?)
}

fn reply(section: Section) -> Result<Reply> {
    Ok(Reply::json(&section)?.version(section.version))
}
