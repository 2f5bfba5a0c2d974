//! Comments, newest first.

use super::kit::*;
use super::posts;

pub fn switch_button<'a>(page: &Page<'a>, name: &str, id: String, status: &Value) -> Html {
    let (visit, Some((form, changes))) = (page.visit, posts::switch(name, status)) else {
        return Html::default();
    };
    page.form(form, move |input| async move {
        visit
            .posts
            .moderate_comment(&visit.actor, id_from(&id)?, input.version(), input.edit_of(changes)?)
            .await
            .map(done)
    })
}

pub fn table<'r>(page: &Page, table: Table<'r>) -> Table<'r> {
    for (action, status) in [("hide", "visible"), ("restore", "hidden")] {
        if let Some(id) = page.visit.row_sent(action) {
            switch_button(page, &id.clone(), id, &status.into());
        }
    }
    table
        .column("text", |comment| string(&comment["text"]).into())
        .column("author", |comment| link_to("members", &comment["author"], "nickname"))
        .columns("post_id status created_at")
        .buttons(|comment, id| switch_button(page, &id.clone(), id, &comment["status"]))
}

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let mut page = Page::new(visit);
    let filter = page.filter(Form::search([text("author_id"), text("post_id")]))?;
    let comments = json!(visit.posts.list_any_comments(visit.caller(), visit.paged(filter)?).await?);
    let advice = t(
        "No comment fits. Widen the search; members write comments in your app.",
        "没有符合条件的评论。请放宽条件；评论由会员在应用中发表。",
    );
    page.add(table(&page, Table::paged(visit, &comments, advice)));
    Ok(page)
}
