//! Posts, whatever their status.

use jishi_kernel::PostId;
use jishi_media::{Access, Variant};
use jishi_posts::Reading;
use jishi_server::reply::Reply;

use super::kit::*;
use super::{audit, comments, sections};

/// Empty if it has none.
fn cover_of(post: &Value, description: &str) -> Html {
    let url = format!("{ROOT}/posts/{}/cover?{}", string(&post["id"]), post["version"]);
    if post["cover"].is_null() { Html::default() } else { image(&url, description) }
}

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let (mut page, sections) = (Page::new(visit), sections::all(visit).await?);
    let section = field("section_id", Kind::Choice).among(by_name(&sections));
    let search = Form::search([
        text("q"),
        choice("status", "visible hidden deleted").required(),
        section,
        text("author_id"),
    ]);
    let mut filter = page.filter(search.of(&json!({"status": "visible"})))?;
    // Only what is visible is in the index of words.
    if filter.get("q").is_some() && filter["status"] == "visible" {
        filter.as_object_mut().and_then(|filter| filter.remove("status"));
    }
    let posts = match (filter.get("q"), filter.get("status")) {
        (Some(_), Some(_)) => {
            let refusal = jishi_kernel::input::Invalid::new("only_visible", "finds only visible posts");
            return Err(Error::invalid("q", refusal));
        }
        (Some(_), None) => json!(visit.posts.search(None, visit.paged(filter)?).await?),
        (None, _) => json!(visit.posts.list_any(visit.caller(), visit.paged(filter)?).await?),
    };
    let title = |post: &Value| {
        let pin = if post["pin"].is_null() {
            Html::default()
        } else {
            badge("warn", t("Pinned", "置顶")) + " ".into()
        };
        pin + link_to("posts", post, "title") + tag("p", "muted", string(&post["summary"]))
    };
    let table = Table::paged(
        visit,
        &posts,
        t(
            "No post fits. Widen the search; members write posts in your app.",
            "没有符合条件的帖子。请放宽条件；帖子由会员在应用中发布。",
        ),
    )
    .column("cover", |post| {
        if post["cover"].is_null() {
            Html::default()
        } else {
            link(&format!("{ROOT}/posts/{}", string(&post["id"])), cover_of(post, &string(&post["title"])))
        }
    })
    .column("title", title)
    .column("author", |post| link_to("members", &post["author"], "nickname"))
    .column("section_id", |post| sections::named(&sections, &post["section_id"]));
    page.add(table.columns("like_count comment_count created_at"));
    Ok(page)
}

/// The dialog that hides a post or comment, or brings it back, with the status that it sets.
pub fn switch(name: &str, status: &Value) -> Option<(Form, Value)> {
    let about = t(
        "No member will see it, and its open reports are upheld. This can be undone.",
        "会员将无法看到该内容，相关举报会标记为成立。之后可以恢复。",
    );
    let (form, next) = match status.as_str()? {
        "visible" => {
            (Form::dialog(format!("hide-{name}"), t("Hide", "隐藏")).about(about).destructive(), "hidden")
        }
        "hidden" => (Form::dialog(format!("restore-{name}"), t("Restore", "恢复")), "visible"),
        _ => return None,
    };
    Some((form.needs(Permission::ModerateContent).with_reason(), json!({"status": next})))
}

pub fn switch_button<'a>(page: &Page<'a>, name: &str, id: String, status: &Value) -> Html {
    let (visit, Some((form, changes))) = (page.visit, switch(name, status)) else { return Html::default() };
    page.form(form, move |input| async move {
        visit
            .posts
            .moderate(&visit.actor, id_from(&id)?, input.version(), input.edit_of(changes)?)
            .await
            .map(done)
    })
}

pub async fn show(visit: &Visit) -> Result<Page<'_>> {
    let (id, sections) = (visit.id()?, sections::all(visit).await?);
    let post = json!(visit.posts.read_any(visit.caller(), id).await?);
    let mut page = Page::titled(visit, string(&post["title"]));
    page.button(audit::button(visit, format!("posts/{id}")));
    let section = field("section_id", Kind::Choice).among(by_name(&sections)).required();
    let summary = text("summary").hint(t("Left empty, it is the first paragraph.", "留空则使用正文第一段。"));
    let form = Form::edit("edit", &post)
        .with([section, choice("pin", "section site"), summary])
        .needs(Permission::ModerateContent);
    page.button(page.form(form.with_reason(), move |input| async move {
        visit.posts.moderate(&visit.actor, id, input.version(), input.edit()?).await.map(done)
    }));
    page.button(switch_button(&page, "post", id.to_string(), &post["status"]));

    let facts =
        Facts::of(&post).named("status").fact("author", link_to("members", &post["author"], "nickname"));
    let facts = facts
        .fact("section_id", sections::named(&sections, &post["section_id"]))
        .named("pin view_count like_count created_at");
    let mut side = plain_panel(t("Details", "详情"), facts);
    if !post["cover"].is_null() {
        side += panel(
            label("cover"),
            focal_point(&page, id, &post),
            tag("div", "prose", cover_of(&post, &label("cover"))),
        );
    }
    page.add(columns([plain_panel(t("Text", "正文"), content(&post)), tag("div", "stack", side)]));
    let found =
        json!(visit.posts.list_any_comments(visit.caller(), visit.paged(json!({"post_id": id}))?).await?);
    let table = comments::table(&page, Table::paged(visit, &found, t("No comments yet.", "暂无评论。")));
    page.add(plain_panel(word("page", "comments"), table));
    Ok(page)
}

/// As plain text, so that nothing that a member wrote is ever markup here.
fn content(post: &Value) -> Html {
    let reading = Reading::of_stored(&string(&post["body_html"]));
    let mut content = Html::from_iter(reading.paragraphs().map(|paragraph| tag("p", "", paragraph)));
    content += reading.labels.iter().map(|label| tag("p", "muted", label.as_str())).collect();
    if post["poll"].is_object() {
        let poll = &post["poll"];
        let option = |option: &Value| {
            let votes = integer(&option["vote_count"]);
            tag(
                "p",
                "",
                progress(votes, integer(&poll["vote_count"]))
                    + format!("{} · {votes}", string(&option["text"])).into(),
            )
        };
        content +=
            tag("h3", "", string(&poll["question"])) + items(&poll["options"]).iter().map(option).collect();
    }
    let upload = |media: &Value| {
        let (url, kind) = (format!("{ROOT}/media/{}", string(&media["id"])), string(&media["content_type"]));
        link(&url, if kind.starts_with("image/") { image(&url, t("Picture", "图片")) } else { kind.into() })
    };
    tag(
        "div",
        "prose",
        content + tag("div", "gallery", Html::from_iter(items(&post["media"]).iter().map(upload))),
    )
}

fn focal_point<'a>(page: &Page<'a>, id: PostId, post: &Value) -> Html {
    let (visit, cover) = (page.visit, &post["cover"]);
    let picture =
        tag("span", "focus", image(&format!("{ROOT}/media/{}", string(&cover["id"])), &label("cover")));
    let advice =
        tag("p", "muted", t("Click what the cropped cover must keep.", "点击裁剪封面时需要保留的位置。"));
    let form = Form::dialog("focus", t("Set the focal point", "设置焦点"))
        .of(&json!({"version": post["version"], "cover_focus": cover["focus"]}));
    let form = form
        .about(picture + advice)
        .with(["cover_focus.x", "cover_focus.y"].map(number))
        .with_reason()
        .saving();
    page.form(form.needs(Permission::ModerateContent), move |input| async move {
        let changes = json!({"cover_focus": input.values["cover_focus"]});
        visit.posts.moderate(&visit.actor, id, input.version(), input.edit_of(changes)?).await.map(done)
    })
}

/// The API's own addresses would need a bearer token for what is hidden.
pub async fn cover(visit: &Visit) -> Result<Page<'_>> {
    let (download, _) = visit.posts.cover(Some(visit.caller()), visit.id()?).await?;
    Ok(Page::other(visit, Reply::file(download)))
}

pub async fn upload(visit: &Visit) -> Result<Page<'_>> {
    let file = visit.find_upload(visit.id()?, Access { caller: Some(visit.caller()), key: None }).await?;
    Ok(Page::other(visit, Reply::file(visit.media.download(&file, Variant::Original, None).await?)))
}
