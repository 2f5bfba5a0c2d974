//! The tags in use, and how many members can read each.

use super::prelude::*;
use crate::form_data::FormData;

fn url_with_tag(path: &str, tag: &str) -> String {
    let mut query = FormData::default();
    query.set("tag", tag);
    query.url(&format!("{ROOT}/{path}"))
}

pub async fn list(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let counts = context.profiles.count_tags(context.caller(), context.page_query()?).await?;
    let mut table = Table::paged(&context.browser, &counts, t("No member has a tag.", "暂无带标签的会员。"))
        .column("tag", |count| link(&url_with_tag("members", &count.name), count.name.as_str()))
        .column("shown_count", |count| count.shown_count)
        .column("internal_count", |count| count.internal_count);
    if context.may(Permission::EditMembers) {
        let title = t("Change for all", "批量修改");
        table = table.buttons(|count| link_button(&url_with_tag("bulk-edits/new", &count.name), title));
    }
    page.add(table);
    Ok(page)
}
