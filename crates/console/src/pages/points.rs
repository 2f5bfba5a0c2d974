//! A member's ledger.

use jishi_kernel::MemberId;

use super::kit::*;
use super::member;

pub async fn ledger(visit: &Visit) -> Result<Page<'_>> {
    let (id, _, name) = member::profile(visit).await?;
    let mut page = Page::titled(visit, t(format!("Points of {name}"), format!("{name} 的积分流水")));
    page.button(
        link_button(&format!("{ROOT}/members/{id}"), t("Back to the member", "返回会员"))
            + adjustment(&page, id),
    );
    let kinds = "earn spend adjustment opening reversal check_in order_paid order_refunded post_published \
                 post_removed post_restored profile_completed collection";
    let filter = page.filter(Form::search([choice("kind", kinds)]))?;
    let entries = json!(visit.list_points_entries(visit.caller(), id, visit.paged(filter)?).await?);
    page.add(table(
        &page,
        id,
        Table::paged(
            visit,
            &entries,
            t("No entry fits. Try another kind.", "没有符合条件的记录，请换一种类型。"),
        ),
    ));
    Ok(page)
}

pub fn adjustment<'a>(page: &Page<'a>, id: MemberId) -> Html {
    let (visit, form) =
        (page.visit, Form::dialog("adjust", t("Adjust", "调整积分")).needs(Permission::WritePoints));
    let amount = number("amount").required().hint(t("Negative takes points away.", "负数表示扣减。"));
    let reason = text("reason").required().hint(t("The member sees it.", "会员可以看到。"));
    page.form(form.with([amount, reason]), move |input| async move {
        visit
            .post_points(&visit.actor, id, Some(input.idempotency_key()).into(), input.all()?)
            .await
            .map(done)
    })
}

pub fn table<'a, 'r>(page: &Page<'a>, id: MemberId, table: Table<'r>) -> Table<'r> {
    if let Some(entry_id) = page.visit.row_sent("reverse") {
        reversal(page, id, entry_id, 0);
    }
    table.columns("created_at kind reason amount balance").buttons(|entry, entry_id| {
        let is_take_back = entry.get("reverses").is_some() || entry["kind"] == "collection";
        if entry["status"] != "settled" || is_take_back {
            return Html::default();
        }
        reversal(page, id, entry_id, integer(&entry["amount"]))
    })
}

fn reversal(page: &Page, id: MemberId, entry_id: String, amount: i64) -> Html {
    let (visit, opposite) = (page.visit, grouped(-amount));
    let form = Form::dialog(format!("reverse-{entry_id}"), t("Reverse", "冲正"))
        .needs(Permission::WritePoints)
        .destructive();
    let form = form.about(t(
        format!("Adds an entry of {opposite} points."),
        format!("将新增一条 {opposite} 积分的记录。"),
    ));
    page.form(form.with_reason(), move |input| async move {
        visit.reverse_points(&visit.actor, id, id_from(&entry_id)?, input.all()?).await.map(done)
    })
}
