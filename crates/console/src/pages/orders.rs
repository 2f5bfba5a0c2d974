//! Orders, and refunding them.

use jishi_kernel::input::Invalid;

use super::kit::*;
use super::{payments, shops};

/// With a column of buyers, if it has their `names`.
pub fn table<'a>(table: Table<'a>, names: Option<&Names>) -> Table<'a> {
    let table = table.linked("id", "orders").column("sale_id", sale_of);
    let table = names
        .into_iter()
        .fold(table, |table, names| table.column("member", |order| names.show(&order["member_id"])));
    table.columns("price_cents status created_at")
}

fn sale_of(order: &Value) -> Html {
    link(&format!("{ROOT}/sales/{}", string(&order["sale_id"])), string(&order["title"]))
}

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let (mut page, caller) = (Page::new(visit), visit.caller());
    let statuses = choice("status", "pending_payment paid redeemed cancelled expired refunded rejected");
    let mut filter = page.filter(Form::search([text("order_id"), text("member_id"), statuses]))?;
    let mut take = |name| filter.as_object_mut().and_then(|filter| filter.remove(name)).map(|id| string(&id));
    let not_an_id = |name| move |_| Error::invalid(name, Invalid::new("not_an_id", "must be an id"));
    let orders = match (take("order_id"), take("member_id")) {
        (Some(id), _) => {
            match visit.sales.read_order(caller, id_from(&id).map_err(not_an_id("order_id"))?).await {
                Err(Error::NotFound(_)) => Value::Null,
                order => json!({"items": [order?]}),
            }
        }
        (_, Some(id)) => json!(
            visit
                .sales
                .list_orders_of(caller, id_from(&id).map_err(not_an_id("member_id"))?, visit.paged(filter)?)
                .await?
        ),
        _ => json!(visit.sales.list_latest_orders(caller, None, visit.paged(filter)?).await?),
    };
    let names = Names::of(visit, items(&orders["items"]), &["member_id"]).await?;
    let advice = t(
        "No order fits. Widen the search, or launch a sale.",
        "没有符合条件的订单。请放宽条件，或发起一场秒杀。",
    );
    page.add(table(Table::paged(visit, &orders, advice), Some(&names)));
    Ok(page)
}

pub async fn show(visit: &Visit) -> Result<Page<'_>> {
    let id = visit.id()?;
    let order = json!(visit.sales.read_order(visit.caller(), id).await?);
    let mut page = Page::titled(visit, t(format!("Order {id}"), format!("订单 {id}")));
    if order["status"] == "paid" {
        let price = yuan(integer(&order["price_cents"]));
        let about = t(
            format!("The voucher becomes void, and {price} is listed as owed back."),
            format!("券码将作废，{price} 会列入待退款。"),
        );
        let form = Form::dialog("refund", t("Refund", "退款"))
            .needs(Permission::RefundOrders)
            .about(about)
            .destructive();
        page.button(page.form(form.with_reason(), move |input| async move {
            visit.sales.refund_order(&visit.actor, id, input.all()?).await.map(done)
        }));
    }
    let names = Names::of(visit, std::slice::from_ref(&order), &["member_id"]).await?;
    let facts = Facts::of(&order).named("status").if_set("rejection").fact("sale_id", sale_of(&order));
    let facts = facts
        .fact("shop_id", shops::named(visit, &order["shop_id"]).await?)
        .fact("member", names.show(&order["member_id"]));
    let facts = facts
        .named("price_cents created_at")
        .if_set("pay_by paid_at voucher_code valid_from valid_until")
        .named("updated_at");
    page.add(plain_panel(t("Details", "详情"), facts));
    if visit.may(Permission::ReadOrders) {
        let paid =
            json!(visit.sales.list_payments(visit.caller(), visit.paged(json!({"order_id": id}))?).await?);
        let table = payments::table(
            &page,
            Table::paged(visit, &paid, t("No payment was reported.", "暂无支付记录。")),
        );
        page.add(plain_panel(word("page", "payments"), table));
    }
    Ok(page)
}
