use jishi_kernel::SaleId;
use jishi_kernel::input::Edit;
use jishi_kernel::page::{Page, PageQuery};
use jishi_sales::{NewSale, SalePatch, SaleQuery, SaleStatus, SaleView};
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::creation::{Creation, KeyHeader};
use crate::extract::{IfMatch, JsonBody, PathId, Query, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_sales))
        .routes(routes!(get_sale))
        .routes(routes!(create_sale, list_sales_as_operator))
        .routes(routes!(get_sale_exactly, patch_sale))
}

/// List the sales that are running, or upcoming
///
/// Running ones by their end, and upcoming ones by their start. Paused ones are left out.
#[utoipa::path(
    get, path = "/v1/sales", tag = "sales",
    params(
        ("status" = Option<String>, Query, description = "`running`, which is the default, or `upcoming`"),
        ("shop_id" = Option<String>, Query, description = "Only this shop's"),
        PageQuery,
    ),
    responses((status = 200, description = "A page of sales", body = Page<SaleView>)),
)]
async fn list_sales(app: State, Query(query): Query<SaleQuery>) -> Result<Reply> {
    Reply::json(&app.sales.list_sales(query).await?)
}

/// List all sales, newest first
///
/// The staff of a shop get only its sales.
#[utoipa::path(
    get, path = "/v1/admin/sales", tag = "sales", security(("bearer" = [])),
    params(
        ("status" = Option<SaleStatus>, Query, description = "Only these. By default, all"),
        ("shop_id" = Option<String>, Query, description = "Only this shop's"),
        PageQuery,
    ),
    responses(
        (status = 200, description = "A page of sales", body = Page<SaleView>),
        (status = 404, description = "`not_found`: the staff of one shop asked for another's"),
    ),
)]
async fn list_sales_as_operator(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<SaleQuery>,
) -> Result<Reply> {
    Reply::json(&app.sales.list_all_sales(&actor.caller, query).await?)
}

/// Create a flash sale
#[utoipa::path(
    post, path = "/v1/admin/sales", tag = "sales", security(("bearer" = [])),
    params(KeyHeader),
    request_body = NewSale,
    responses(
        (status = 201, description = "The new sale", body = SaleView),
        (status = 409, description = "`shop_hidden`"),
    ),
)]
async fn create_sale(app: State, Creation { actor, key, new }: Creation<NewSale>) -> Result<Reply> {
    let sale = app.sales.create_sale(&actor, &key, new).await?;
    Ok(reply(&sale)?.created(format!("/v1/sales/{}", sale.terms.id)))
}

/// Read a sale
#[utoipa::path(
    get, path = "/v1/sales/{id}", tag = "sales",
    params(("id" = String, Path, description = "A sale's id")),
    responses((status = 200, description = "The sale", body = SaleView, headers(("ETag" = String)))),
)]
async fn get_sale(app: State, PathId(id): PathId<SaleId>) -> Result<Reply> {
    reply(&app.sales.read_sale(id).await?)
}

/// Read a sale, with its exact remaining stock
#[utoipa::path(
    get, path = "/v1/admin/sales/{id}", tag = "sales", security(("bearer" = [])),
    params(("id" = String, Path, description = "A sale's id")),
    responses((status = 200, description = "The sale", body = SaleView, headers(("ETag" = String)))),
)]
async fn get_sale_exactly(app: State, Signed(actor): Signed, PathId(id): PathId<SaleId>) -> Result<Reply> {
    reply(&app.sales.read_sale_exactly(&actor.caller, id).await?)
}

/// Edit, pause or restock a sale, with a reason
///
/// Orders that exist keep their price, their deadline and their voucher.
#[utoipa::path(
    patch, path = "/v1/admin/sales/{id}", tag = "sales", security(("bearer" = [])),
    params(("id" = String, Path, description = "A sale's id"), IfMatch),
    request_body = Edit<SalePatch>,
    responses(
        (status = 200, description = "The sale after the edit", body = SaleView, headers(("ETag" = String))),
        (status = 409, description = "`shop_hidden`"),
    ),
)]
async fn patch_sale(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SaleId>,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<SalePatch>>,
) -> Result<Reply> {
    reply(&app.sales.edit_sale(&actor, id, expected, edit).await?)
}

fn reply(sale: &SaleView) -> Result<Reply> {
    Ok(Reply::json(sale)?.version(sale.terms.version))
}
