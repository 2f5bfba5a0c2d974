use jishi_kernel::page::Page;
use jishi_kernel::{OrderId, SaleId};
use jishi_sales::{Order, OrderQuery, OrderStatus, Redemption};
use jishi_transfer::export::{self, Format};

use crate::extract::{Creation, Creator, PathId, PathMember, Query, Signed};
use crate::reply::{Created, CreatedOrAccepted, Csv, Json};
use crate::route::{Route, route, tagged};
use crate::{Result, State};

pub fn routes() -> Vec<Route> {
    tagged(
        "orders",
        [
            place_order,
            get_order,
            cancel_order,
            redeem_voucher,
            list_member_orders,
            export_orders,
            list_orders,
        ],
    )
}

/// Order one voucher
///
/// A member can hold one order in a sale, so asking again is always safe.
#[route(
    POST,
    "/v1/sales/{id}/orders",
    order_priority,
    returns_status(201, "The order is committed"),
    returns_status(202, "A queued sale accepted it provisionally; poll `Location`"),
    refuses(
        409,
        "`sold_out`, `sale_not_started`, `sale_ended`, `sale_paused`, `too_many_unpaid`, or `already_ordered` with `order_id`"
    )
)]
async fn place_order(
    app: State,
    creator: Creator,
    PathId(sale_id): PathId<SaleId>,
) -> Result<CreatedOrAccepted<Order>> {
    let order = app.sales.place_order(&creator.actor.caller, &creator.key(&app, b"")?, sale_id).await?;
    let reply = Json::new(&order)?;
    let location = format!("/v1/orders/{}", order.id);
    Ok(match order.status {
        OrderStatus::Queued => CreatedOrAccepted::Accepted(reply.accepted_at(location)),
        _ => CreatedOrAccepted::Created(reply.created_at(location)),
    })
}

/// Read an order
///
/// Someone else's order is not found. Nor is a queued one that Redis has lost.
#[route(GET, "/v1/orders/{id}", order_priority)]
async fn get_order(app: State, Signed(actor): Signed, PathId(id): PathId<OrderId>) -> Result<Json<Order>> {
    Json::new(&app.sales.read_order(&actor.caller, id).await?)
}

/// Cancel an unpaid order
///
/// Its unit goes back on sale, and the member may order again.
#[route(
    POST,
    "/v1/orders/{id}/cancel",
    returns("The cancelled order, however often it is asked"),
    refuses(409, "`order_closed`")
)]
async fn cancel_order(app: State, Signed(actor): Signed, PathId(id): PathId<OrderId>) -> Result<Json<Order>> {
    Json::new(&app.sales.cancel_order(&actor.caller, id).await?)
}

/// Redeem a voucher
#[route(
    POST,
    "/v1/redemptions",
    returns("Its order, now redeemed"),
    refuses(404, "`not_found`: no such voucher, or it is another shop's"),
    refuses(
        409,
        "`already_redeemed`, `voucher_not_yet_valid`, `voucher_expired`, or `order_closed` after a refund; each with `order_id`"
    )
)]
async fn redeem_voucher(
    app: State,
    Creation { actor, key, new }: Creation<Redemption>,
) -> Result<Created<Order>> {
    let order = app.sales.redeem(&actor, &key, new).await?;
    Ok(Json::new(&order)?.created_at(format!("/v1/orders/{}", order.id)))
}

/// List a member's stored orders, newest first
#[route(GET, "/v1/members/{id}/orders")]
async fn list_member_orders(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    Query(query): Query<OrderQuery>,
) -> Result<Json<Page<Order>>> {
    Json::new(&app.sales.list_orders_of(&actor.caller, member.resolve(&actor.caller)?, query).await?)
}

/// Download a sale's orders as CSV
#[route(GET, "/v1/admin/sales/{id}/orders/export", returns("The orders, oldest first"))]
async fn export_orders(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<SaleId>,
    Query(query): Query<jishi_sales::export::Query>,
) -> Result<Csv> {
    app.sales.require_reader_of_orders(&actor.caller, id).await?;
    let rows = export::orders(app.platform.db.clone(), Some(id), query.check()?, Format::Csv);
    Ok(Csv::attachment(&format!("orders-{id}.csv"), rows))
}

/// List a sale's stored orders, oldest first
#[route(GET, "/v1/admin/sales/{id}/orders")]
async fn list_orders(
    app: State,
    Signed(actor): Signed,
    PathId(sale_id): PathId<SaleId>,
    Query(query): Query<OrderQuery>,
) -> Result<Json<Page<Order>>> {
    Json::new(&app.sales.list_orders(&actor.caller, sale_id, query).await?)
}
