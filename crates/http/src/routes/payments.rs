use jishi_kernel::input::Reason;
use jishi_kernel::page::{Page, PageQuery};
use jishi_kernel::{OrderId, PaymentId};
use jishi_sales::{Order, Payment, PaymentQuery, PaymentReceipt, PaymentReport, PaymentStatus};
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::extract::{JsonBody, PathId, Query, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(report_payment))
        .routes(routes!(refund_order))
        .routes(routes!(list_payments))
        .routes(routes!(return_payment))
}

/// Report a payment
///
/// One that is too late, a second one or in the wrong amount is `owed_back`.
#[utoipa::path(
    post, path = "/v1/orders/{id}/payments", tag = "payments", security(("bearer" = [])),
    params(("id" = String, Path, description = "An order's id")),
    request_body = PaymentReport,
    responses(
        (status = 200, description = "The same `outcome` however often it is reported", body = PaymentReceipt),
        (status = 404, description = "`not_found`: there is no such order, and nothing was recorded. Pay the money back"),
        (status = 422, description = "`invalid`, or `idempotency_key_reused`: the reference names another order or amount"),
    ),
)]
async fn report_payment(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<OrderId>,
    JsonBody(report): JsonBody<PaymentReport>,
) -> Result<Reply> {
    Reply::json(&app.sales.report_payment(&actor.caller, id, report).await?)
}

/// Refund a paid order
///
/// Its voucher is void, its unit goes back on sale, and its payment is owed back.
#[utoipa::path(
    post, path = "/v1/admin/orders/{id}/refund", tag = "payments", security(("bearer" = [])),
    params(("id" = String, Path, description = "An order's id")),
    request_body = Reason,
    responses(
        (status = 200, description = "The refunded order, however often it is asked", body = Order),
        (status = 409, description = "`already_redeemed`, `not_paid` or `order_closed`"),
    ),
)]
async fn refund_order(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<OrderId>,
    JsonBody(reason): JsonBody<Reason>,
) -> Result<Reply> {
    Reply::json(&app.sales.refund_order(&actor, id, reason).await?)
}

/// List payments, oldest first
#[utoipa::path(
    get, path = "/v1/admin/payments", tag = "payments", security(("bearer" = [])),
    params(
        ("status" = Option<PaymentStatus>, Query, description = "Only these. `owed_back` is all that is still to be paid back"),
        ("order_id" = Option<String>, Query, description = "Only this order's"),
        ("reference" = Option<String>, Query, description = "Only the one that your provider calls so"),
        PageQuery,
    ),
    responses((status = 200, description = "A page of payments", body = Page<Payment>)),
)]
async fn list_payments(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<PaymentQuery>,
) -> Result<Reply> {
    Reply::json(&app.sales.list_payments(&actor.caller, query).await?)
}

/// Record that a payment has been paid back
#[utoipa::path(
    post, path = "/v1/admin/payments/{id}/return", tag = "payments", security(("bearer" = [])),
    params(("id" = String, Path, description = "A payment's id")),
    request_body = Reason,
    responses(
        (status = 200, description = "The returned payment, however often it is asked", body = Payment),
        (status = 409, description = "`not_owed`"),
    ),
)]
async fn return_payment(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<PaymentId>,
    JsonBody(reason): JsonBody<Reason>,
) -> Result<Reply> {
    Reply::json(&app.sales.return_payment(&actor, id, reason).await?)
}
