//! Posts, whatever their status.

use jishi_media::{Access, UploadView, Variant};
use jishi_posts::{BodyText, ContentStatus, Pin, PollView, PostCover, PostItem, PostView};
use jishi_server::reply::Reply;

use super::names::member_link;
use super::prelude::*;
use super::{audit, comments, moderation, sections};

show_as_label!(Pin);

/// The version in the URL keeps a browser from showing an old cover.
fn cover_image(post: &PostItem, description: &str) -> Html {
    image(&format!("{ROOT}/posts/{}/cover?{}", post.id, post.version), description)
}

fn cover_cell(post: &PostItem) -> Html {
    match post.cover {
        Some(_) => link(&item_url("posts", post.id), cover_image(post, &post.title)),
        None => Html::default(),
    }
}

fn title_cell(post: &PostItem) -> Html {
    let pin = post.pin.map(|_| badge(Tone::Warn, t("Pinned", "置顶")) + " ".into());
    pin.unwrap_or_default()
        + item_link("posts", post.id, &post.title)
        + tag("p", "muted", post.summary.as_str())
}

fn author_link(post: &PostItem) -> Html {
    member_link(post.author.id, post.author.nickname.as_deref())
}

async fn find(context: &Context, mut filter: Value) -> Result<ListPage<PostItem>> {
    if filter.get("q").is_none() {
        return context.posts.list_any(context.caller(), context.page_query_with(filter)?).await;
    }
    // The search index holds only visible posts.
    if take_value(&mut filter, "status").is_some_and(|status| status != json!(ContentStatus::Visible)) {
        return Err(Error::invalid("q", errors::only_visible()));
    }
    context.posts.search(None, context.page_query_with(filter)?).await
}

pub async fn list(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let sections = sections::all(context).await?;
    let search = Form::search([
        text("q"),
        choice("status", ContentStatus::VARIANTS).required(),
        sections::select("section_id", &sections),
        text("author_id"),
    ]);
    let filter = page.search_values(search.of(&json!({"status": ContentStatus::Visible})))?;
    let posts = find(context, filter).await?;
    let empty_text = t(
        "No post fits. Widen the search; members write posts in your app.",
        "没有符合条件的帖子。请放宽条件；帖子由会员在应用中发布。",
    );
    let table = Table::paged(&context.browser, &posts, empty_text)
        .column("cover", cover_cell)
        .column("title", title_cell)
        .column("author", author_link)
        .column("section_id", |post| sections::link(&sections, post.section_id))
        .column("like_count", |post| post.like_count)
        .column("comment_count", |post| post.comment_count)
        .column("created_at", |post| post.created_at);
    page.add(table);
    Ok(page)
}

pub async fn show(context: &Context) -> Result<Page<'_>> {
    let id = context.path_id()?;
    let sections = sections::all(context).await?;
    let view = context.posts.read_any(context.caller(), id).await?;
    let post = &view.item;
    let mut page = Page::titled(context, &post.title);
    page.button(audit::button(context, &format!("posts/{id}")));
    let form = Form::edit("edit", post).needs(Permission::ModerateContent).with([
        sections::select("section_id", &sections).required(),
        choice("pin", Pin::VARIANTS),
        text("summary").hint(t("Left empty, it is the first paragraph.", "留空则使用正文第一段。")),
    ]);
    page.button(page.form(form.with_reason(), move |input| async move {
        context.posts.moderate(&context.actor, id, input.version(), input.edit()?).await.map(done)
    }));
    page.button(moderation::post_button(&page, "post", id, post.status));

    let details = Details::default()
        .row("status", post.status)
        .row("author", author_link(post))
        .row("section_id", sections::link(&sections, post.section_id))
        .row("pin", post.pin)
        .row("view_count", post.view_count)
        .row("like_count", post.like_count)
        .row("created_at", post.created_at);
    let mut side = plain_panel(t("Details", "详情"), details);
    if let Some(cover) = &post.cover {
        let picture = tag("div", "prose", cover_image(post, &label("cover")));
        side += panel(label("cover"), focal_point_button(&page, post, cover), picture);
    }
    page.add(columns([plain_panel(t("Text", "正文"), body(&view)), tag("div", "stack", side)]));
    let query = context.page_query_with(json!({"post_id": id}))?;
    let its_comments = context.posts.list_any_comments(context.caller(), query).await?;
    let table = comments::table(&page, &its_comments, t("No comments yet.", "暂无评论。"));
    page.add(plain_panel(word("page", "comments"), table));
    Ok(page)
}

/// The body is shown as plain text, so that nothing that a member wrote becomes markup here.
fn body(post: &PostView) -> Html {
    let text = BodyText::of_stored(&post.body_html);
    let mut content = Html::from_iter(text.paragraphs().map(|paragraph| tag("p", "", paragraph)));
    content += text.labels.iter().map(|label| tag("p", "muted", label.as_str())).collect();
    content += post.poll.iter().map(poll_results).collect();
    content += tag("div", "gallery", Html::from_iter(post.media.iter().map(upload_link)));
    tag("div", "prose", content)
}

fn poll_results(poll: &PollView) -> Html {
    let mut results = tag("h3", "", poll.question.as_deref().unwrap_or_default());
    for option in &poll.options {
        let caption = format!("{} · {}", option.text, option.vote_count);
        results += tag("p", "", progress(option.vote_count, poll.vote_count) + caption.into());
    }
    results
}

fn upload_link(upload: &UploadView) -> Html {
    let url = item_url("media", upload.id);
    let is_image = upload.content_type.starts_with("image/");
    link(&url, if is_image { image(&url, t("Picture", "图片")) } else { upload.content_type.into() })
}

fn focal_point_button(page: &Page, post: &PostItem, cover: &PostCover) -> Html {
    let context = page.context;
    let id = post.id;
    let picture = tag("span", "focus", image(&item_url("media", cover.id), &label("cover")));
    let advice =
        tag("p", "muted", t("Click what the cropped cover must keep.", "点击裁剪封面时需要保留的位置。"));
    let form = Form::dialog("focus", t("Set the focal point", "设置焦点"))
        .of(&json!({"cover_focus": cover.focus}))
        .at_version(post.version)
        .needs(Permission::ModerateContent)
        .about(picture + advice)
        .with(["cover_focus.x", "cover_focus.y"].map(number))
        .with_reason()
        .saving();
    page.form(form, move |input| async move {
        let edit = input.edit_with(json!({"cover_focus": input.values["cover_focus"]}))?;
        context.posts.moderate(&context.actor, id, input.version(), edit).await.map(done)
    })
}

/// The console serves files itself, because the API's URLs need a bearer token for what is hidden.
pub async fn cover(context: &Context) -> Result<Page<'_>> {
    let (download, _) = context.posts.cover(Some(context.caller()), context.path_id()?).await?;
    Ok(Page::raw(context, Reply::file(download)))
}

pub async fn upload(context: &Context) -> Result<Page<'_>> {
    let access = Access { caller: Some(context.caller()), key: None };
    let file = context.find_upload(context.path_id()?, access).await?;
    Ok(Page::raw(context, Reply::file(context.media.download(&file, Variant::Original, None).await?)))
}
