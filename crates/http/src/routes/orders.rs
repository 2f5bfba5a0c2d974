use axum::http::StatusCode;
use jishi_kernel::page::{Page, PageQuery};
use jishi_kernel::{OrderId, SaleId};
use jishi_sales::{Order, OrderQuery, OrderStatus, Redemption};
use jishi_server::reply::Reply;
use jishi_transfer::export::{self, Format};
use utoipa_axum::routes;

use super::Routes;
use crate::creation::{Creation, Creator, KeyHeader};
use crate::extract::{PathId, PathMember, Query, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(place_order))
        .routes(routes!(get_order))
        .routes(routes!(cancel_order))
        .routes(routes!(redeem_voucher))
        .routes(routes!(list_member_orders))
        .routes(routes!(list_orders))
        .routes(routes!(export_orders))
}

/// Order one voucher
///
/// A member can hold one order in a sale, so asking again is always safe.
#[utoipa::path(
    post, path = "/v1/sales/{id}/orders", tag = "orders", security(("bearer" = [])),
    params(("id" = String, Path, description = "A sale's id"), KeyHeader),
    responses(
        (status = 201, description = "The order is committed", body = Order, headers(("Location" = String))),
        (
            status = 202, description = "A queued sale accepted it provisionally; poll `Location`",
            body = Order, headers(("Location" = String)),
        ),
        (status = 409, description = "`sold_out`, `sale_not_started`, `sale_ended`, `sale_paused`, or `already_ordered` with `order_id`"),
    ),
)]
async fn place_order(app: State, creator: Creator, PathId(sale_id): PathId<SaleId>) -> Result<Reply> {
    let order = app.sales.place_order(&creator.actor.caller, &creator.key(&app, b"")?, sale_id).await?;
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

/// Cancel an unpaid order
///
/// Its unit goes back on sale, and the member may order again.
#[utoipa::path(
    post, path = "/v1/orders/{id}/cancel", tag = "orders", security(("bearer" = [])),
    params(("id" = String, Path, description = "An order's id")),
    responses(
        (status = 200, description = "The cancelled order, however often it is asked", body = Order),
        (status = 409, description = "`order_closed`"),
    ),
)]
async fn cancel_order(app: State, Signed(actor): Signed, PathId(id): PathId<OrderId>) -> Result<Reply> {
    Reply::json(&app.sales.cancel_order(&actor.caller, id).await?)
}

/// Redeem a voucher
#[utoipa::path(
    post, path = "/v1/redemptions", tag = "orders", security(("bearer" = [])),
    params(KeyHeader),
    request_body = Redemption,
    responses(
        (status = 201, description = "Its order, now redeemed", body = Order, headers(("Location" = String))),
        (status = 404, description = "`not_found`: no such voucher, or it is another shop's"),
        (status = 409, description = "`already_redeemed`, `voucher_not_yet_valid`, `voucher_expired`, or `order_closed` after a refund; each with `order_id`"),
    ),
)]
async fn redeem_voucher(app: State, Creation { actor, key, new }: Creation<Redemption>) -> Result<Reply> {
    let order = app.sales.redeem(&actor, &key, new).await?;
    Ok(Reply::json(&order)?.created(format!("/v1/orders/{}", order.id)))
}

/// List a member's stored orders, newest first
#[utoipa::path(
    get, path = "/v1/members/{id}/orders", tag = "orders", security(("bearer" = [])),
    params(
        ("id" = String, Path, description = "A member's id, or `me`"),
        ("status" = Option<OrderStatus>, Query, description = "Only these. By default, all"),
        PageQuery,
    ),
    responses((status = 200, description = "A page of orders", body = Page<Order>)),
)]
async fn list_member_orders(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    Query(query): Query<OrderQuery>,
) -> Result<Reply> {
    Reply::json(&app.sales.list_orders_of(&actor.caller, member.resolve(&actor.caller)?, query).await?)
}

/// Download a sale's orders as CSV
#[utoipa::path(
    get, path = "/v1/admin/sales/{id}/orders/export", tag = "orders", security(("bearer" = [])),
    params(
        ("id" = String, Path, description = "A sale's id"),
        ("status" = Option<OrderStatus>, Query, description = "Only these. By default, all but `rejected`"),
    ),
    responses((status = 200, description = "The orders, oldest first", body = String, content_type = "text/csv")),
)]
async fn export_orders(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SaleId>,
    Query(query): Query<jishi_sales::export::Query>,
) -> Result<Reply> {
    app.sales.require_reader_of_orders(&actor.caller, id).await?;
    Ok(Reply::attachment(
        &format!("orders-{id}.csv"),
        "text/csv; charset=utf-8",
        export::orders(app.platform.db.clone(), Some(id), query.check()?, Format::Csv),
    ))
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
