//! The tags in use, and how many members can read each.

use super::kit::*;

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let mut page = Page::new(visit);
    let counts = json!(visit.profiles.count_tags(visit.caller(), visit.paged(json!({}))?).await?);
    let with_tag = |path: &str, count: &Value| {
        let mut query = Typed::default();
        query.set("tag", &string(&count["name"]));
        query.url(&format!("{ROOT}/{path}"))
    };
    let table = Table::paged(visit, &counts, t("No member has a tag.", "暂无带标签的会员。"))
        .column("tag", |count| link(&with_tag("members", count), string(&count["name"])))
        .columns("shown_count internal_count")
        .buttons(|count, _| match visit.may(Permission::EditMembers) {
            true => link_button(&with_tag("bulk-edits/new", count), t("Change for all", "批量修改")),
            false => Html::default(),
        });
    page.add(table);
    Ok(page)
}
