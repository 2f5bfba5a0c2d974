use jishi_kernel::input::Edit;
use jishi_kernel::page::Page;
use jishi_profiles::regions::{Region, RegionQuery};
use jishi_profiles::schema::{ProfileSchema, SchemaPatch};
use jishi_server::body::LARGE_BODY_BYTES;
use jishi_server::reply::Reply;
use jishi_words::{Findings, Trial, WordChanges, WordLists, WordListsPatch};
use utoipa_axum::routes;

use super::Routes;
use crate::extract::{IfMatch, JsonBody, Query, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(get_profile_schema))
        .routes(routes!(patch_profile_schema))
        .routes(routes!(list_regions))
        .routes(routes!(get_words, put_words, patch_words))
        .routes(routes!(try_words))
}

/// Read the extension fields and the weights of completeness
#[utoipa::path(
    get, path = "/v1/profile-schema", tag = "fields, regions and words", security(("bearer" = [])),
    responses((status = 200, description = "The schema", body = ProfileSchema, headers(("ETag" = String)))),
)]
async fn get_profile_schema(app: State, Signed(actor): Signed) -> Result<Reply> {
    let schema = app.profiles.read_schema(&actor.caller)?;
    Ok(Reply::json(&schema)?.version(schema.version))
}

/// Define, change or retire extension fields, and set the weights
#[utoipa::path(
    patch, path = "/v1/admin/profile-schema", tag = "fields, regions and words", security(("bearer" = [])),
    params(IfMatch),
    request_body = Edit<SchemaPatch>,
    responses((status = 200, description = "The schema after the edit", body = ProfileSchema, headers(("ETag" = String)))),
)]
async fn patch_profile_schema(
    app: State,
    Signed(actor): Signed,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<SchemaPatch>, LARGE_BODY_BYTES>,
) -> Result<Reply> {
    let schema = app.profiles.edit_schema(&actor, expected, edit).await?;
    Ok(Reply::json(&schema)?.version(schema.version))
}

/// List the provinces, or the regions one level below another
#[utoipa::path(
    get, path = "/v1/regions", tag = "fields, regions and words",
    params(
        ("parent" = Option<String>, Query, description = "A region's code"),
        ("limit" = Option<i64>, Query, description = "At most, and by default, 100"),
        ("cursor" = Option<String>, Query, description = "The `next_cursor` of the page before"),
    ),
    responses((status = 200, description = "A page of regions, by code", body = Page<Region>)),
)]
async fn list_regions(app: State, Query(query): Query<RegionQuery>) -> Result<Reply> {
    Reply::json(&app.profiles.list_regions(query)?)
}

/// Read the word lists
#[utoipa::path(
    get, path = "/v1/admin/words", tag = "fields, regions and words", security(("bearer" = [])),
    responses((status = 200, description = "The lists", body = WordLists, headers(("ETag" = String)))),
)]
async fn get_words(app: State, Signed(actor): Signed) -> Result<Reply> {
    let lists = app.words.read(&actor.caller)?;
    Ok(Reply::json(&lists)?.version(lists.version))
}

/// Replace word lists
///
/// They apply to what is written from now on. To keep the words that others have added meanwhile, use `PATCH`.
#[utoipa::path(
    put, path = "/v1/admin/words", tag = "fields, regions and words", security(("bearer" = [])),
    params(IfMatch),
    request_body = Edit<WordListsPatch>,
    responses((status = 200, description = "The lists after the edit", body = WordLists, headers(("ETag" = String)))),
)]
async fn put_words(
    app: State,
    Signed(actor): Signed,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<WordListsPatch>, LARGE_BODY_BYTES>,
) -> Result<Reply> {
    let lists = app.words.replace(&actor, expected, edit).await?;
    Ok(Reply::json(&lists)?.version(lists.version))
}

/// Add and remove words
///
/// They apply to what is written from now on.
#[utoipa::path(
    patch, path = "/v1/admin/words", tag = "fields, regions and words", security(("bearer" = [])),
    params(IfMatch),
    request_body = Edit<WordChanges>,
    responses((status = 200, description = "The lists after the edit", body = WordLists, headers(("ETag" = String)))),
)]
async fn patch_words(
    app: State,
    Signed(actor): Signed,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<WordChanges>, LARGE_BODY_BYTES>,
) -> Result<Reply> {
    let lists = app.words.change(&actor, expected, edit).await?;
    Ok(Reply::json(&lists)?.version(lists.version))
}

/// Try a text against the word lists
#[utoipa::path(
    post, path = "/v1/admin/words/check", tag = "fields, regions and words", security(("bearer" = [])),
    request_body = Trial,
    responses((status = 200, description = "The listed words that it holds", body = Findings)),
)]
async fn try_words(app: State, Signed(actor): Signed, JsonBody(trial): JsonBody<Trial>) -> Result<Reply> {
    Reply::json(&app.words.try_out(&actor.caller, trial)?)
}
