//! Comments, newest first.

use jishi_posts::{CommentView, ContentStatus};

use super::moderation;
use super::names::member_link;
use super::prelude::*;

pub fn table<'a>(
    page: &Page,
    comments: &'a ListPage<CommentView>,
    empty_text: &'static str,
) -> Table<'a, CommentView> {
    for (action, status) in [("hide", ContentStatus::Visible), ("restore", ContentStatus::Hidden)] {
        if let Some(id) = page.context.sent_row_id(action) {
            moderation::comment_button(page, id, id, status);
        }
    }
    Table::paged(&page.context.browser, comments, empty_text)
        .column("text", |comment| Html::from(comment.text.as_str()))
        .column("author", |comment| member_link(comment.author.id, comment.author.nickname.as_deref()))
        .column("post_id", |comment| comment.post_id)
        .column("status", |comment| comment.status)
        .column("created_at", |comment| comment.created_at)
        .buttons(|comment| moderation::comment_button(page, comment.id, comment.id, comment.status))
}

pub async fn list(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let query = page.search(Form::search([text("author_id"), text("post_id")]))?;
    let comments = context.posts.list_any_comments(context.caller(), query).await?;
    let empty_text = t(
        "No comment fits. Widen the search; members write comments in your app.",
        "没有符合条件的评论。请放宽条件；评论由会员在应用中发表。",
    );
    page.add(table(&page, &comments, empty_text));
    Ok(page)
}
