//! Orders, and refunding them.

use jishi_kernel::Id;
use jishi_sales::{Order, OrderStatus, Rejection};

use super::names::Names;
use super::prelude::*;
use super::{payments, shop_lookup};

/// A queued order is not in the database, so no search finds it.
const SEARCHABLE_STATUSES: [OrderStatus; 7] = [
    OrderStatus::PendingPayment,
    OrderStatus::Paid,
    OrderStatus::Redeemed,
    OrderStatus::Cancelled,
    OrderStatus::Expired,
    OrderStatus::Refunded,
    OrderStatus::Rejected,
];

show_as_status!(OrderStatus);
show_as_label!(Rejection);

/// It has a column of buyers if it is given their names.
pub fn table<'a>(table: Table<'a, Order>, buyers: Option<&Names>) -> Table<'a, Order> {
    let mut table = table.column("id", |order| order.id).column("sale_id", sale_link);
    if let Some(buyers) = buyers {
        table = table.column("member", |order| buyers.member(order.member_id));
    }
    table
        .column("price_cents", |order| order.price_cents)
        .column("status", |order| order.status)
        .column("created_at", |order| order.created_at)
}

fn sale_link(order: &Order) -> Html {
    item_link("sales", order.sale_id, &order.title)
}

fn parse_id<T: Id>(field: &str, value: &Value) -> Result<T> {
    T::read_json(value).map_err(|invalid| Error::invalid(field, invalid))
}

async fn find(context: &Context, mut filter: Value) -> Result<ListPage<Order>> {
    let caller = context.caller();
    if let Some(id) = take_value(&mut filter, "order_id") {
        let items = match context.sales.read_order(caller, parse_id("order_id", &id)?).await {
            Err(Error::NotFound(_)) => Vec::new(),
            order => vec![order?],
        };
        return Ok(ListPage { items, next_cursor: None });
    }
    let member_id = take_value(&mut filter, "member_id");
    let query = context.page_query_with(filter)?;
    match member_id {
        Some(id) => context.sales.list_orders_of(caller, parse_id("member_id", &id)?, query).await,
        None => context.sales.list_latest_orders(caller, None, query).await,
    }
}

pub async fn list(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let search = Form::search([text("order_id"), text("member_id"), choice("status", &SEARCHABLE_STATUSES)]);
    let orders = find(context, page.search_values(search)?).await?;
    let buyers =
        Names::of_members(context, orders.items.iter().map(|order| order.member_id).collect()).await?;
    let empty_text = t(
        "No order fits. Widen the search, or launch a sale.",
        "没有符合条件的订单。请放宽条件，或发起一场秒杀。",
    );
    page.add(table(Table::paged(&context.browser, &orders, empty_text), Some(&buyers)));
    Ok(page)
}

pub async fn show(context: &Context) -> Result<Page<'_>> {
    let id = context.path_id()?;
    let order = context.sales.read_order(context.caller(), id).await?;
    let mut page = Page::titled(context, t(format!("Order {id}"), format!("订单 {id}")));
    if order.status == OrderStatus::Paid {
        let price = yuan(order.price_cents);
        let about = t(
            format!("The voucher becomes void, and {price} is listed as owed back."),
            format!("券码将作废，{price} 会列入待退款。"),
        );
        let form = Form::dialog("refund", t("Refund", "退款"))
            .needs(Permission::RefundOrders)
            .about(about)
            .destructive()
            .with_reason();
        page.button(page.form(form, move |input| async move {
            context.sales.refund_order(&context.actor, id, input.request()?).await.map(done)
        }));
    }
    let buyer = Names::of_members(context, [order.member_id].into()).await?.member(order.member_id);
    let details = Details::default()
        .row("status", order.status)
        .row_if_set("rejection", order.rejection)
        .row("sale_id", sale_link(&order))
        .row("shop_id", shop_lookup::link(context, order.shop_id).await?)
        .row("member", buyer)
        .row("price_cents", order.price_cents)
        .row("created_at", order.created_at)
        .row_if_set("pay_by", order.pay_by)
        .row_if_set("paid_at", order.paid_at)
        .row_if_set("voucher_code", order.voucher_code.as_ref())
        .row_if_set("valid_from", order.valid_from)
        .row_if_set("valid_until", order.valid_until)
        .row("updated_at", order.updated_at);
    page.add(plain_panel(t("Details", "详情"), details));
    if context.may(Permission::ReadOrders) {
        let query = context.page_query_with(json!({"order_id": id}))?;
        let its_payments = context.sales.list_payments(context.caller(), query).await?;
        let table = payments::table(&page, &its_payments, t("No payment was reported.", "暂无支付记录。"));
        page.add(plain_panel(word("page", "payments"), table));
    }
    Ok(page)
}
