//! One change to many members.

use super::kit::*;
use super::{audit, fields, member, members};

/// Counting further would keep the database busy for a figure that changes no decision.
const MOST_COUNTED: i64 = 100_000;

fn handled(edit: &Value) -> i64 {
    ["changed", "unchanged", "failed"].map(|outcome| integer(&edit[outcome])).iter().sum()
}

fn how_far(edit: &Value) -> Html {
    let (handled, total) = (handled(edit), integer(&edit["total"]));
    progress(handled, total) + format!("{} / {}", grouped(handled), grouped(total)).into()
}

fn is_under_way(edit: &Value) -> bool {
    edit["status"] == "selecting" || edit["status"] == "running"
}

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let mut page = Page::new(visit);
    page.button(link_button("/console/bulk-edits/new", t("New bulk edit", "新建批量修改")));
    let edits = json!(visit.profiles.list_bulk_edits(visit.caller(), visit.paged(json!({}))?).await?);
    let names = Names::of(visit, items(&edits["items"]), &["actor"]).await?;
    let table = Table::paged(
        visit,
        &edits,
        t(
            "None yet. Start one to tag or ban many members at once.",
            "暂无批量修改。可以新建一个，为多名会员打标签或修改状态。",
        ),
    );
    let table =
        table.linked("reason", "bulk-edits").columns("status").column("progress", how_far).columns("failed");
    let table = table.column("actor", |edit| names.show(&edit["actor"])).columns("created_at");
    page.add(live("edits", items(&edits["items"]).iter().any(is_under_way), table.into()));
    Ok(page)
}

pub async fn prepare(visit: &Visit) -> Result<Page<'_>> {
    let mut page = Page::titled(visit, t("New bulk edit", "新建批量修改"));
    let filter = members::filter(&mut page)?;
    if entries(&filter).next().is_none() {
        page.add(empty(t(
            "First say whom to change, and search. You will see how many that is.",
            "请先填写条件并查询，确认人数后再修改。",
        )));
        return Ok(page);
    }
    let count = visit.profiles.count(visit.caller(), request(filter.clone())?, MOST_COUNTED).await?;
    let how_many = grouped(count) + if count == MOST_COUNTED { "+" } else { "" };
    let preview = t(format!("Members that this touches: {how_many}"), format!("将影响 {how_many} 名会员"));
    let mut first_few = filter.clone();
    first_few["limit"] = "10".into();
    let sample = json!(visit.profiles.list(visit.caller(), request(first_few)?).await?);

    let form = Form::dialog("order", t("Change them", "修改这些会员")).about(notice("warn", preview.clone()));
    let form = form
        .with(member::tag_fields())
        .with([choice("status", "active disabled").hint(t("Left empty, it stays.", "留空则不变。"))]);
    let button = page.form(form.with_reason().primary().submitting(t("Start", "开始执行")), move |input| async move {
        let order = json!({"reason": input.values["reason"], "filter": filter, "changes": member::changes(&input)});
        Ok(made("bulk-edits", json!(visit.profiles.order_bulk_edit(&visit.actor, &visit.key, request(order)?).await?)))
    });
    let table = members::table(Table::new(
        &sample["items"],
        t("No member fits. Widen the search.", "没有符合条件的会员，请放宽条件。"),
    ));
    page.add(panel(preview, if count > 0 { button } else { Html::default() }, table));
    Ok(page)
}

pub async fn show(visit: &Visit) -> Result<Page<'_>> {
    let (id, schema) = (visit.id()?, fields::schema(visit)?);
    let edit = json!(visit.profiles.read_bulk_edit(visit.caller(), id).await?);
    let mut page = Page::titled(visit, string(&edit["reason"]));
    if is_under_way(&edit) {
        let form = Form::dialog("cancel", t("Stop", "停止")).destructive().with_reason();
        page.button(page.form(
            form.about(t("What is done stays done.", "已完成的修改不会撤销。")),
            move |input| async move {
                visit.profiles.cancel_bulk_edit(&visit.actor, id, input.all()?).await.map(done)
            },
        ));
    }
    let names = Names::of(visit, std::slice::from_ref(&edit), &["actor"]).await?;
    let state = Facts::of(&edit)
        .named("status")
        .fact("progress", how_far(&edit))
        .named("changed unchanged failed")
        .if_set("detail");
    let asked = |name| audit::comparison(visit, &schema, &Value::Null, &edit[name]);
    let order = Facts::of(&edit).fact("filter", asked("filter")).fact("changes", asked("changes"));
    let order = order.fact("actor", names.show(&edit["actor"])).named("created_at");
    let failures = json!(
        visit
            .profiles
            .list_bulk_results(visit.caller(), id, visit.paged(json!({"outcome": "failed"}))?)
            .await?
    );
    let failures =
        Table::paged(visit, &failures, t("None has failed.", "没有失败的会员。")).columns("member_id detail");
    let blocks =
        columns([plain_panel(label("progress"), state), plain_panel(t("What was asked", "任务内容"), order)]);
    page.add(live("edit", is_under_way(&edit), blocks + plain_panel(label("failed"), failures)));
    Ok(page)
}
