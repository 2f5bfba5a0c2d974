//! The sections that posts are in.

use jishi_kernel::SectionId;
use jishi_platform::audit::AuditRecord;
use jishi_posts::{Section, SectionStatus};

use super::audit;
use super::prelude::*;

show_as_status!(SectionStatus);

pub async fn all(context: &Context) -> Result<Vec<Section>> {
    let query = request(json!({"limit": "1000"}))?;
    Ok(context.posts.list_all_sections(context.caller(), query).await?.items)
}

pub fn link(sections: &[Section], id: SectionId) -> Option<Html> {
    let section = sections.iter().find(|section| section.id == id)?;
    Some(item_link("sections", id, &section.settings.name))
}

pub fn select<'a>(name: &str, sections: impl IntoIterator<Item = &'a Section>) -> Field {
    let options = sections.into_iter().map(|section| (section.id.to_string(), section.settings.name.clone()));
    field(name, Kind::Choice).options(options)
}

fn merged_into(sections: &[Section], section: &Section) -> Option<Html> {
    link(sections, section.settings.merged_into_id?)
}

fn inputs() -> Vec<Field> {
    vec![
        text("name").required(),
        number("weight").hint(t("Multiplies the hot score of its posts.", "帖子的热度将乘以该值。")),
        number("sort_order").hint(t("Lower comes first.", "数值小的排在前面。")),
        choice("status", SectionStatus::VARIANTS).required(),
    ]
}

fn buttons(page: &Page, section: &Section, sections: &[Section]) -> Html {
    let context = page.context;
    let id = section.id;
    let name = &section.settings.name;
    let complete = |form: Form| form.of(section).needs(Permission::ModerateContent).with_reason();
    let form = Form::edit(format!("edit-{id}"), section).with(inputs());
    let edit = page.form(complete(form), move |input| async move {
        context.posts.edit_section(&context.actor, id, input.version(), input.edit()?).await.map(done)
    });
    if section.settings.merged_into_id.is_some() {
        let form = Form::dialog(format!("unmerge-{id}"), t("Undo the merge", "撤销合并")).about(t(
            format!("{name} shows its own posts again."),
            format!("“{name}”将重新显示自己的帖子。"),
        ));
        let unmerge = page.form(complete(form), move |input| async move {
            context
                .posts
                .unmerge_section(&context.actor, id, input.version(), input.request()?)
                .await
                .map(done)
        });
        return edit + unmerge;
    }
    let form = Form::dialog(format!("merge-{id}"), t("Merge", "合并"))
        .about(t(
            format!("The posts of {name} will show in the other section. This can be undone."),
            format!("“{name}”的帖子将显示在目标版块中，之后可以撤销。"),
        ))
        .with([select("into_id", sections.iter().filter(|other| other.id != id)).required()])
        .destructive();
    let merge = page.form(complete(form), move |input| async move {
        context.posts.merge_section(&context.actor, id, input.version(), input.request()?).await.map(done)
    });
    edit + merge
}

pub async fn list(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let sections = all(context).await?;
    let form = Form::dialog("new", t("New section", "新建版块"))
        .of(&json!({"weight": 1, "sort_order": 0, "status": SectionStatus::Visible}))
        .needs(Permission::ModerateContent)
        .with(inputs())
        .creating();
    page.button(page.form(form, move |input| async move {
        context.posts.create_section(&context.actor, &context.idempotency, input.request()?).await.map(done)
    }));
    let shown = context.posts.list_all_sections(context.caller(), context.page_query()?).await?;
    let empty_text = t("Make a first section, so that members can post.", "请先新建一个版块，会员才能发帖。");
    let table = Table::paged(&context.browser, &shown, empty_text)
        .column("name", |section| item_link("sections", section.id, &section.settings.name))
        .column("status", |section| section.settings.status)
        .column("weight", |section| Decimal(section.settings.weight))
        .column("sort_order", |section| section.settings.sort_order)
        .column("merged_into_id", |section| merged_into(&sections, section))
        .buttons(|section| buttons(&page, section, &sections));
    page.add(table);
    Ok(page)
}

fn rollback_button(page: &Page, section: &Section, record: &AuditRecord) -> Html {
    let context = page.context;
    let id = section.id;
    let Some(version) = audit::version_before(record) else { return Html::default() };
    let form = audit::rollback_form(version, section.version).needs(Permission::ModerateContent);
    page.form(form, move |input| async move {
        let rollback = input.request_with("version", version)?;
        context.posts.roll_back_section(&context.actor, id, input.version(), rollback).await.map(done)
    })
}

pub async fn show(context: &Context) -> Result<Page<'_>> {
    let id = context.path_id()?;
    let sections = all(context).await?;
    let section = context.posts.read_any_section(context.caller(), id).await?;
    let mut page = Page::titled(context, &section.settings.name);
    page.button(link_button(&format!("{ROOT}/posts?section_id={id}"), &word("page", "posts")));
    page.button(buttons(&page, &section, &sections));
    let details = Details::default()
        .row("id", id.to_string())
        .row("status", section.settings.status)
        .row("weight", Decimal(section.settings.weight))
        .row("sort_order", section.settings.sort_order)
        .row("merged_into_id", merged_into(&sections, &section));
    page.add(plain_panel(label("section_id"), details));
    let records = audit::records_of(context, &format!("sections/{id}")).await?;
    let history = audit::history_table(context, &records).await?;
    let history = history.buttons(|record| rollback_button(&page, &section, record));
    page.add(plain_panel(t("History", "修改历史"), history));
    Ok(page)
}
