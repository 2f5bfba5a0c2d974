//! A member's ledger of points.

use jishi_kernel::{EntryId, MemberId};
use jishi_points::{Entry, Kind as PointsKind, Status as EntryStatus};

use super::members;
use super::prelude::*;

show_as_label!(PointsKind);

/// In the order of the select box, which keeps those of posts together.
const KINDS: [PointsKind; PointsKind::VARIANTS.len()] = [
    PointsKind::Earn,
    PointsKind::Spend,
    PointsKind::Adjustment,
    PointsKind::Opening,
    PointsKind::Reversal,
    PointsKind::CheckIn,
    PointsKind::OrderPaid,
    PointsKind::OrderRefunded,
    PointsKind::PostPublished,
    PointsKind::PostRemoved,
    PointsKind::PostRestored,
    PointsKind::ProfileCompleted,
    PointsKind::Collection,
];

pub async fn ledger(context: &Context) -> Result<Page<'_>> {
    let id = context.path_id()?;
    let name = members::display_name(&members::read(context, id).await?);
    let mut page = Page::titled(context, t(format!("Points of {name}"), format!("{name} 的积分流水")));
    page.button(members::back_button(id));
    page.button(adjust_button(&page, id));
    let query = page.search(Form::search([choice("kind", &KINDS)]))?;
    let entries = context.list_points_entries(context.caller(), id, query).await?;
    let empty_text = t("No entry fits. Try another kind.", "没有符合条件的记录，请换一种类型。");
    page.add(table(&page, id, Table::paged(&context.browser, &entries, empty_text)));
    Ok(page)
}

pub fn adjust_button(page: &Page, id: MemberId) -> Html {
    let context = page.context;
    let form = Form::dialog("adjust", t("Adjust", "调整积分")).needs(Permission::WritePoints).with([
        number("amount").required().hint(t("Negative takes points away.", "负数表示扣减。")),
        text("reason").required().hint(t("The member sees it.", "会员可以看到。")),
    ]);
    page.form(form, move |input| async move {
        let key = Some(input.idempotency_key()).into();
        context.post_points(&context.actor, id, key, input.request()?).await.map(done)
    })
}

pub fn table<'a>(page: &Page, id: MemberId, table: Table<'a, Entry>) -> Table<'a, Entry> {
    if let Some(entry_id) = page.context.sent_row_id("reverse") {
        reverse_button(page, id, entry_id, 0);
    }
    table
        .column("created_at", |entry| entry.created_at)
        .column("kind", |entry| entry.kind)
        .column("reason", |entry| &entry.reason)
        .column("amount", |entry| entry.amount)
        .column("balance", |entry| entry.balance)
        .buttons(|entry| {
            if is_reversible(entry) {
                reverse_button(page, id, entry.id, entry.amount)
            } else {
                Html::default()
            }
        })
}

fn is_reversible(entry: &Entry) -> bool {
    entry.status == EntryStatus::Settled && entry.reverses.is_none() && entry.kind != PointsKind::Collection
}

fn reverse_button(page: &Page, id: MemberId, entry_id: EntryId, amount: i64) -> Html {
    let context = page.context;
    let opposite = grouped(-amount);
    let form = Form::dialog(format!("reverse-{entry_id}"), t("Reverse", "冲正"))
        .needs(Permission::WritePoints)
        .destructive()
        .about(t(
            format!("Adds an entry of {opposite} points."),
            format!("将新增一条 {opposite} 积分的记录。"),
        ))
        .with_reason();
    page.form(form, move |input| async move {
        context.reverse_points(&context.actor, id, entry_id, input.request()?).await.map(done)
    })
}
