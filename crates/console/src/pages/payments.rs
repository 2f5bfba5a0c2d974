//! Payments, and those that are owed back.

use jishi_sales::{OwedBecause, Payment, PaymentStatus};

use super::prelude::*;

show_as_status!(PaymentStatus);

fn owed_because(payment: &Payment) -> Option<String> {
    Some(match payment.owed_because? {
        // A bare "Refunded" would read as if the money had been returned.
        OwedBecause::Refunded => word("value", "order_refunded"),
        cause => enum_label(&cause),
    })
}

fn return_button(page: &Page, payment: &Payment) -> Html {
    if payment.status != PaymentStatus::OwedBack {
        return Html::default();
    }
    let context = page.context;
    let id = payment.id;
    let amount = yuan(payment.amount_cents);
    let about = t(
        format!("Jishi moves no money. Confirm only once your payment provider has returned {amount}."),
        format!("集市不经手资金。请在支付渠道退回 {amount} 之后再确认。"),
    );
    let form = Form::dialog(format!("return-{id}"), t("Mark as returned", "标记已退回"))
        .needs(Permission::ReturnPayments)
        .about(about)
        .with_reason();
    page.form(form, move |input| async move {
        context.sales.return_payment(&context.actor, id, input.request()?).await.map(done)
    })
}

pub fn table<'a>(
    page: &Page,
    payments: &'a ListPage<Payment>,
    empty_text: &'static str,
) -> Table<'a, Payment> {
    Table::paged(&page.context.browser, payments, empty_text)
        .column("reference", |payment| &payment.reference)
        .column("order_id", |payment| payment.order_id)
        .column("amount_cents", |payment| payment.amount_cents)
        .column("status", |payment| payment.status)
        .column("owed_because", owed_because)
        .column("created_at", |payment| payment.created_at)
        .buttons(|payment| return_button(page, payment))
}

pub async fn list(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let statuses = [PaymentStatus::OwedBack, PaymentStatus::Applied, PaymentStatus::Returned];
    let defaults = json!({"status": PaymentStatus::OwedBack});
    let search = Form::search([choice("status", &statuses).required(), text("reference")]).of(&defaults);
    let values = page.search_values(search)?;
    let filter = match values.get("reference") {
        // A reference names one payment, whatever its status.
        Some(reference) => json!({"reference": reference}),
        None if values.get("status").is_some() => values,
        None => defaults,
    };
    let payments = context.sales.list_payments(context.caller(), context.page_query_with(filter)?).await?;
    let empty_text = t(
        "None. Refunds, and payments that came late or twice, appear here as owed back.",
        "暂无记录。退款以及迟到或重复的支付会列为待退款。",
    );
    page.add(table(&page, &payments, empty_text));
    Ok(page)
}
