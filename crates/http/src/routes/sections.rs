use jishi_kernel::SectionId;
use jishi_kernel::input::{Edit, Reason};
use jishi_kernel::page::{Page, PageQuery};
use jishi_platform::audit::Rollback;
use jishi_posts::{NewSection, Section, SectionMerge, SectionPatch};

use crate::extract::{Creation, IfMatch, JsonBody, PathId, Query, Signed};
use crate::reply::{Created, Json, Versioned};
use crate::route::{Route, route, tagged};
use crate::{Result, State};

pub fn routes() -> Vec<Route> {
    tagged(
        "sections",
        [
            list_sections,
            get_section,
            create_section,
            list_sections_as_operator,
            get_section_as_operator,
            patch_section,
            merge_section,
            unmerge_section,
            roll_back_section,
        ],
    )
}

/// List the visible sections, in their order
#[route(GET, "/v1/sections", returns("A page of sections; up to 100 by default"))]
async fn list_sections(app: State, Query(query): Query<PageQuery>) -> Result<Json<Page<Section>>> {
    Json::new(&app.posts.list_sections(query).await?)
}

/// Read a section
#[route(GET, "/v1/sections/{id}")]
async fn get_section(app: State, PathId(id): PathId<SectionId>) -> Result<Versioned<Section>> {
    versioned(app.posts.read_section(id).await?)
}

/// Create a section
#[route(POST, "/v1/admin/sections", refuses(409, "`too_many_sections`"))]
async fn create_section(
    app: State,
    Creation { actor, key, new }: Creation<NewSection>,
) -> Result<Created<Section>> {
    let section = app.posts.create_section(&actor, &key, new.0).await?;
    let location = format!("/v1/sections/{}", section.id);
    Ok(versioned(section)?.created_at(location))
}

/// List all sections, hidden and merged ones too
#[route(GET, "/v1/admin/sections", returns("A page of sections; all by default"))]
async fn list_sections_as_operator(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<PageQuery>,
) -> Result<Json<Page<Section>>> {
    Json::new(&app.posts.list_all_sections(&actor.caller, query).await?)
}

/// Read a section, even if it is hidden
#[route(GET, "/v1/admin/sections/{id}")]
async fn get_section_as_operator(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SectionId>,
) -> Result<Versioned<Section>> {
    versioned(app.posts.read_any_section(&actor.caller, id).await?)
}

/// Edit or hide a section, with a reason
#[route(PATCH, "/v1/admin/sections/{id}")]
async fn patch_section(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SectionId>,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<SectionPatch>>,
) -> Result<Versioned<Section>> {
    versioned(app.posts.edit_section(&actor, id, expected, edit).await?)
}

/// Merge a section into another
///
/// Its posts show there from then on.
#[route(
    POST,
    "/v1/admin/sections/{id}/merge",
    returns("The merged section"),
    refuses(409, "`already_merged`, `circular_merge`, `status_differs` or `too_many_merged`")
)]
async fn merge_section(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SectionId>,
    IfMatch(expected): IfMatch,
    JsonBody(merge): JsonBody<SectionMerge>,
) -> Result<Versioned<Section>> {
    versioned(app.posts.merge_section(&actor, id, expected, merge).await?)
}

/// Undo a section's merge
///
/// Each of its posts is back where it was.
#[route(POST, "/v1/admin/sections/{id}/unmerge", returns("The section, on its own again"))]
async fn unmerge_section(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SectionId>,
    IfMatch(expected): IfMatch,
    JsonBody(reason): JsonBody<Reason>,
) -> Result<Versioned<Section>> {
    versioned(app.posts.unmerge_section(&actor, id, expected, reason).await?)
}

/// Take a section back to an earlier version
///
/// `GET /v1/admin/audit?target=sections/ID` lists its versions.
#[route(
    POST,
    "/v1/admin/sections/{id}/rollback",
    returns("The section, at a new version"),
    refuses(409, "`history_pruned`, `circular_merge`, `status_differs` or `too_many_merged`")
)]
async fn roll_back_section(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SectionId>,
    IfMatch(expected): IfMatch,
    JsonBody(request): JsonBody<Rollback>,
) -> Result<Versioned<Section>> {
    versioned(app.posts.roll_back_section(&actor, id, expected, request).await?)
}

fn versioned(section: Section) -> Result<Versioned<Section>> {
    Ok(Json::new(&section)?.version(section.version))
}
