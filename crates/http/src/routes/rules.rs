use jishi_kernel::input::Edit;
use jishi_kernel::page::Page;
use jishi_profiles::regions::{Region, RegionQuery};
use jishi_profiles::schema::{ProfileSchema, SchemaPatch};
use jishi_server::body::LARGE_BODY_BYTES;
use jishi_words::{Findings, Trial, WordChanges, WordLists, WordListsPatch};

use crate::extract::{IfMatch, JsonBody, Query, Signed};
use crate::reply::{Json, Versioned};
use crate::route::{Route, route, tagged};
use crate::{Result, State};

pub fn routes() -> Vec<Route> {
    tagged(
        "fields, regions and words",
        [
            get_profile_schema,
            patch_profile_schema,
            list_regions,
            get_words,
            put_words,
            patch_words,
            try_words,
        ],
    )
}

/// Read the extension fields and the weights of completeness
#[route(GET, "/v1/profile-schema")]
async fn get_profile_schema(app: State, Signed(actor): Signed) -> Result<Versioned<ProfileSchema>> {
    let schema = app.profiles.read_schema(&actor.caller)?;
    Ok(Json::new(&schema)?.version(schema.version))
}

/// Define, change or retire extension fields, and set the weights
#[route(PATCH, "/v1/admin/profile-schema")]
async fn patch_profile_schema(
    app: State,
    Signed(actor): Signed,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<SchemaPatch>, LARGE_BODY_BYTES>,
) -> Result<Versioned<ProfileSchema>> {
    let schema = app.profiles.edit_schema(&actor, expected, edit).await?;
    Ok(Json::new(&schema)?.version(schema.version))
}

/// List the provinces, or the regions one level below another
#[route(
    GET,
    "/v1/regions",
    parameter("limit", "At most, and by default, 100."),
    returns("A page of regions, by code")
)]
async fn list_regions(app: State, Query(query): Query<RegionQuery>) -> Result<Json<Page<Region>>> {
    Json::new(&app.profiles.list_regions(query)?)
}

/// Read the word lists
#[route(GET, "/v1/admin/words")]
async fn get_words(app: State, Signed(actor): Signed) -> Result<Versioned<WordLists>> {
    let lists = app.words.read(&actor.caller).await?;
    Ok(Json::new(&lists)?.version(lists.version))
}

/// Replace word lists
///
/// They apply to what is written from now on. To keep the words that others have added meanwhile, use `PATCH`.
#[route(PUT, "/v1/admin/words")]
async fn put_words(
    app: State,
    Signed(actor): Signed,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<WordListsPatch>, LARGE_BODY_BYTES>,
) -> Result<Versioned<WordLists>> {
    let lists = app.words.replace(&actor, expected, edit).await?.lists;
    Ok(Json::new(&lists)?.version(lists.version))
}

/// Add and remove words
///
/// They apply to what is written from now on.
#[route(PATCH, "/v1/admin/words")]
async fn patch_words(
    app: State,
    Signed(actor): Signed,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<WordChanges>, LARGE_BODY_BYTES>,
) -> Result<Versioned<WordLists>> {
    let lists = app.words.change(&actor, expected, edit).await?.lists;
    Ok(Json::new(&lists)?.version(lists.version))
}

/// Try a text against the word lists
#[route(POST, "/v1/admin/words/check", read_only, returns("The listed words that it holds"))]
async fn try_words(
    app: State,
    Signed(actor): Signed,
    JsonBody(trial): JsonBody<Trial>,
) -> Result<Json<Findings>> {
    Json::new(&app.words.try_out(&actor.caller, trial)?)
}
