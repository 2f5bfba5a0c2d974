use jishi_kernel::ShopId;
use jishi_kernel::input::Edit;
use jishi_kernel::page::{Page, PageQuery};
use jishi_sales::{Category, FoundShop, NewShop, Shop, ShopPatch, ShopQuery, VisibleShopQuery};

use crate::extract::{Creation, IfMatch, JsonBody, PathId, Query, Signed};
use crate::reply::{Created, Json, Versioned};
use crate::route::{Route, route, tagged};
use crate::{Result, State};

pub fn routes() -> Vec<Route> {
    tagged(
        "shops",
        [
            find_shops,
            get_shop,
            list_shop_categories,
            create_shop,
            find_shops_as_operator,
            get_shop_as_operator,
            patch_shop,
        ],
    )
}

/// Find shops by category, by name, or near a place
///
/// The filters combine. Without a place, shops come in the order of their ids.
#[route(GET, "/v1/shops")]
async fn find_shops(app: State, Query(query): Query<VisibleShopQuery>) -> Result<Json<Page<FoundShop>>> {
    Json::new(&app.sales.find_visible_shops(query).await?)
}

/// Read a shop
#[route(GET, "/v1/shops/{id}")]
async fn get_shop(app: State, PathId(id): PathId<ShopId>) -> Result<Versioned<Shop>> {
    let (version, json) = app.sales.read_shop(id).await?;
    Ok(Json::rendered(json).version(version))
}

/// List the categories that shops have
#[route(GET, "/v1/shop-categories")]
async fn list_shop_categories(app: State, Query(query): Query<PageQuery>) -> Result<Json<Page<Category>>> {
    Json::new(&app.sales.list_categories(query).await?)
}

/// Create a shop
#[route(POST, "/v1/admin/shops")]
async fn create_shop(app: State, Creation { actor, key, new }: Creation<NewShop>) -> Result<Created<Shop>> {
    let shop = app.sales.create_shop(&actor, &key, new.0).await?;
    Ok(versioned(&shop)?.created_at(format!("/v1/shops/{}", shop.id)))
}

/// Find shops, hidden ones too
#[route(GET, "/v1/admin/shops")]
async fn find_shops_as_operator(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<ShopQuery>,
) -> Result<Json<Page<FoundShop>>> {
    Json::new(&app.sales.find_shops_even_if_hidden(&actor.caller, query).await?)
}

/// Read a shop, even if it is hidden
#[route(GET, "/v1/admin/shops/{id}")]
async fn get_shop_as_operator(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<ShopId>,
) -> Result<Versioned<Shop>> {
    versioned(&app.sales.read_shop_even_if_hidden(&actor.caller, id).await?)
}

/// Edit or hide a shop, with a reason
#[route(PATCH, "/v1/admin/shops/{id}")]
async fn patch_shop(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<ShopId>,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<ShopPatch>>,
) -> Result<Versioned<Shop>> {
    versioned(&app.sales.edit_shop(&actor, id, expected, edit).await?)
}

fn versioned(shop: &Shop) -> Result<Versioned<Shop>> {
    Ok(Json::new(shop)?.version(shop.version))
}
