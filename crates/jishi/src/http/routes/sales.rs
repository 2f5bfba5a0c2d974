use jishi_kernel::ShopId;
use jishi_sales::{NewSale, NewShop, SaleId, SaleView, Shop};
use utoipa_axum::routes;

use super::Routes;
use crate::http::extract::{JsonBody, PathId, Signed};
use crate::http::reply::Reply;
use crate::http::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(create_shop))
        .routes(routes!(get_shop))
        .routes(routes!(create_sale))
        .routes(routes!(get_sale))
        .routes(routes!(get_sale_exactly))
}

/// Create a shop
#[utoipa::path(
    post, path = "/v1/admin/shops", tag = "shops and sales", security(("bearer" = [])),
    request_body = NewShop,
    responses((status = 201, description = "The new shop", body = Shop)),
)]
async fn create_shop(app: State, Signed(actor): Signed, JsonBody(new): JsonBody<NewShop>) -> Result<Reply> {
    let shop = app.sales.create_shop(&actor, new).await?;
    Ok(Reply::json(&shop)?.version(shop.version).created(format!("/v1/shops/{}", shop.id)))
}

/// Read a shop
#[utoipa::path(
    get, path = "/v1/shops/{id}", tag = "shops and sales",
    params(("id" = String, Path, description = "A shop's id")),
    responses((status = 200, description = "The shop", body = Shop, headers(("ETag" = String)))),
)]
async fn get_shop(app: State, PathId(id): PathId<ShopId>) -> Result<Reply> {
    let (version, json) = app.sales.read_shop(id).await?;
    Ok(Reply::ready(json).version(version))
}

/// Create a flash sale
#[utoipa::path(
    post, path = "/v1/admin/sales", tag = "shops and sales", security(("bearer" = [])),
    request_body = NewSale,
    responses((status = 201, description = "The new sale", body = SaleView)),
)]
async fn create_sale(app: State, Signed(actor): Signed, JsonBody(new): JsonBody<NewSale>) -> Result<Reply> {
    let sale = app.sales.create_sale(&actor, new).await?;
    Ok(reply(&sale)?.created(format!("/v1/sales/{}", sale.terms.id)))
}

/// Read a sale
#[utoipa::path(
    get, path = "/v1/sales/{id}", tag = "shops and sales",
    params(("id" = String, Path, description = "A sale's id")),
    responses((status = 200, description = "The sale", body = SaleView, headers(("ETag" = String)))),
)]
async fn get_sale(app: State, PathId(id): PathId<SaleId>) -> Result<Reply> {
    reply(&app.sales.read_sale(id).await?)
}

/// Read a sale, with its exact remaining stock
#[utoipa::path(
    get, path = "/v1/admin/sales/{id}", tag = "shops and sales", security(("bearer" = [])),
    params(("id" = String, Path, description = "A sale's id")),
    responses((status = 200, description = "The sale", body = SaleView, headers(("ETag" = String)))),
)]
async fn get_sale_exactly(app: State, Signed(actor): Signed, PathId(id): PathId<SaleId>) -> Result<Reply> {
    reply(&app.sales.read_sale_exactly(&actor.caller, id).await?)
}

fn reply(sale: &SaleView) -> Result<Reply> {
    Ok(Reply::json(sale)?.version(sale.terms.version))
}
