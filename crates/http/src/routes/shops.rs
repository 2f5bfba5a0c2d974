use jishi_kernel::ShopId;
use jishi_kernel::input::Edit;
use jishi_kernel::page::{Page, PageQuery};
use jishi_sales::{Category, FoundShop, Shop, ShopPatch, ShopQuery, ShopStatus};
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::creation::{Creation, KeyHeader};
use crate::extract::{IfMatch, JsonBody, PathId, Query, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(find_shops))
        .routes(routes!(get_shop))
        .routes(routes!(list_shop_categories))
        .routes(routes!(create_shop, find_shops_as_operator))
        .routes(routes!(get_shop_as_operator, patch_shop))
}

/// Find shops by category, by name, or near a place
///
/// The filters combine. Without a place, shops come in the order of their ids.
#[utoipa::path(
    get, path = "/v1/shops", tag = "shops",
    params(ShopQuery, PageQuery),
    responses((status = 200, description = "A page of shops", body = Page<FoundShop>)),
)]
async fn find_shops(app: State, Query(query): Query<ShopQuery>) -> Result<Reply> {
    Reply::json(&app.sales.find_shops(query).await?)
}

/// Read a shop
#[utoipa::path(
    get, path = "/v1/shops/{id}", tag = "shops",
    params(("id" = String, Path, description = "A shop's id")),
    responses((status = 200, description = "The shop", body = Shop, headers(("ETag" = String)))),
)]
async fn get_shop(app: State, PathId(id): PathId<ShopId>) -> Result<Reply> {
    let (version, json) = app.sales.read_shop(id).await?;
    Ok(Reply::ready(json).version(version))
}

/// List the categories that shops have
#[utoipa::path(
    get, path = "/v1/shop-categories", tag = "shops",
    params(PageQuery),
    responses((status = 200, description = "A page of categories", body = Page<Category>)),
)]
async fn list_shop_categories(app: State, Query(query): Query<PageQuery>) -> Result<Reply> {
    Reply::json(&app.sales.list_categories(query).await?)
}

/// Create a shop
#[utoipa::path(
    post, path = "/v1/admin/shops", tag = "shops", security(("bearer" = [])),
    params(KeyHeader),
    request_body = ShopPatch,
    responses((status = 201, description = "The new shop", body = Shop)),
)]
async fn create_shop(app: State, Creation { actor, key, new }: Creation<ShopPatch>) -> Result<Reply> {
    let shop = app.sales.create_shop(&actor, &key, new).await?;
    Ok(reply(&shop)?.created(format!("/v1/shops/{}", shop.id)))
}

/// Find shops, hidden ones too
#[utoipa::path(
    get, path = "/v1/admin/shops", tag = "shops", security(("bearer" = [])),
    params(ShopQuery, ("status" = Option<ShopStatus>, Query, description = "Only these. By default, both"), PageQuery),
    responses((status = 200, description = "A page of shops", body = Page<FoundShop>)),
)]
async fn find_shops_as_operator(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<ShopQuery>,
) -> Result<Reply> {
    Reply::json(&app.sales.find_shops_even_if_hidden(&actor.caller, query).await?)
}

/// Read a shop, even if it is hidden
#[utoipa::path(
    get, path = "/v1/admin/shops/{id}", tag = "shops", security(("bearer" = [])),
    params(("id" = String, Path, description = "A shop's id")),
    responses((status = 200, description = "The shop", body = Shop, headers(("ETag" = String)))),
)]
async fn get_shop_as_operator(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<ShopId>,
) -> Result<Reply> {
    reply(&app.sales.read_shop_even_if_hidden(&actor.caller, id).await?)
}

/// Edit or hide a shop, with a reason
#[utoipa::path(
    patch, path = "/v1/admin/shops/{id}", tag = "shops", security(("bearer" = [])),
    params(("id" = String, Path, description = "A shop's id"), IfMatch),
    request_body = Edit<ShopPatch>,
    responses((status = 200, description = "The shop after the edit", body = Shop, headers(("ETag" = String)))),
)]
async fn patch_shop(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<ShopId>,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<ShopPatch>>,
) -> Result<Reply> {
    reply(&app.sales.edit_shop(&actor, id, expected, edit).await?)
}

fn reply(shop: &Shop) -> Result<Reply> {
    Ok(Reply::json(shop)?.version(shop.version))
}
