use axum::http::StatusCode;
use jishi_kernel::page::{Page, PageQuery};
use jishi_sales::{Order, OrderId, OrderQuery, OrderStatus, SaleId};
use utoipa_axum::routes;

use super::Routes;
use crate::http::extract::{PathId, Query, Signed};
use crate::http::reply::Reply;
use crate::http::{Result, State};

pub fn routes() -> Routes {
    Routes::default().routes(routes!(place_order)).routes(routes!(get_order)).routes(routes!(list_orders))
}

/// Order one voucher
///
/// A member can hold one order in a sale, so asking again is always safe.
#[utoipa::path(
    post, path = "/v1/sales/{id}/orders", tag = "orders", security(("bearer" = [])),
    params(("id" = String, Path, description = "A sale's id")),
    responses(
        (status = 201, description = "The order is committed", body = Order, headers(("Location" = String))),
        (
            status = 202, description = "A queued sale accepted it provisionally; poll `Location`",
            body = Order, headers(("Location" = String)),
        ),
        (status = 409, description = "`sold_out`, `sale_not_started`, `sale_ended`, or `already_ordered` with `order_id`"),
    ),
)]
async fn place_order(app: State, Signed(actor): Signed, PathId(sale_id): PathId<SaleId>) -> Result<Reply> {
    let order = app.sales.place_order(&actor.caller, sale_id).await?;
    let reply = Reply::json(&order)?.created(format!("/v1/orders/{}", order.id));
    Ok(if order.status == OrderStatus::Queued { reply.status(StatusCode::ACCEPTED) } else { reply })
}

/// Read an order
///
/// Someone else's order is not found. Nor is a queued one that Redis has lost.
#[utoipa::path(
    get, path = "/v1/orders/{id}", tag = "orders", security(("bearer" = [])),
    params(("id" = String, Path, description = "An order's id")),
    responses((status = 200, description = "The order", body = Order)),
)]
async fn get_order(app: State, Signed(actor): Signed, PathId(id): PathId<OrderId>) -> Result<Reply> {
    Reply::json(&app.sales.read_order(&actor.caller, id).await?)
}

/// List a sale's stored orders, oldest first
#[utoipa::path(
    get, path = "/v1/admin/sales/{id}/orders", tag = "orders", security(("bearer" = [])),
    params(
        ("id" = String, Path, description = "A sale's id"),
        ("status" = Option<OrderStatus>, Query, description = "Only these. By default, all but `rejected`"),
        PageQuery,
    ),
    responses((status = 200, description = "A page of orders", body = Page<Order>)),
)]
async fn list_orders(
    app: State,
    Signed(actor): Signed,
    PathId(sale_id): PathId<SaleId>,
    Query(query): Query<OrderQuery>,
) -> Result<Reply> {
    Reply::json(&app.sales.list_orders(&actor.caller, sale_id, query).await?)
}
