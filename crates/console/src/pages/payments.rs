//! Payments, and those that are owed back.

use super::kit::*;

pub fn table<'r>(page: &Page, table: Table<'r>) -> Table<'r> {
    let visit = page.visit;
    // A bare "refunded" would read as if the money were back.
    let why = |payment: &Value| match &payment["owed_because"] {
        why if why == "refunded" => word("value", "order_refunded").into(),
        why => display("owed_because", why),
    };
    let table = table.columns("reference order_id amount_cents status").column("owed_because", why);
    table.columns("created_at").buttons(|payment, id| {
        if payment["status"] != "owed_back" {
            return Html::default();
        }
        let amount = yuan(integer(&payment["amount_cents"]));
        let about = t(
            format!("Jishi moves no money. Confirm only once your payment provider has returned {amount}."),
            format!("集市不经手资金。请在支付渠道退回 {amount} 之后再确认。"),
        );
        let form = Form::dialog(format!("return-{id}"), t("Mark as returned", "标记已退回"))
            .needs(Permission::ReturnPayments);
        page.form(form.about(about).with_reason(), move |input| async move {
            visit.sales.return_payment(&visit.actor, id_from(&id)?, input.all()?).await.map(done)
        })
    })
}

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let mut page = Page::new(visit);
    let search = Form::search([choice("status", "owed_back applied returned").required(), text("reference")]);
    let mut filter = page.filter(search.of(&json!({"status": "owed_back"})))?;
    filter = match filter.get("reference") {
        // It names one payment, whatever its status.
        Some(reference) => json!({"reference": reference}),
        None => json!({"status": filter["status"].as_str().unwrap_or("owed_back")}),
    };
    let payments = json!(visit.sales.list_payments(visit.caller(), visit.paged(filter)?).await?);
    let advice = t(
        "None. Refunds, and payments that came late or twice, appear here as owed back.",
        "暂无记录。退款以及迟到或重复的支付会列为待退款。",
    );
    page.add(table(&page, Table::paged(visit, &payments, advice)));
    Ok(page)
}
