//! The sections that posts are in.

use jishi_kernel::SectionId;

use super::audit;
use super::kit::*;

pub async fn all(visit: &Visit) -> Result<Value> {
    Ok(json!(visit.posts.list_all_sections(visit.caller(), request(json!({"limit": "1000"}))?).await?))
}

/// `id` names one of `sections`, or is null.
pub fn named(sections: &Value, id: &Value) -> Html {
    let found = items(&sections["items"]).iter().find(|section| section["id"] == *id);
    found.map_or_else(|| muted("—"), |section| link_to("sections", section, "name"))
}

fn terms() -> [Field; 4] {
    [
        text("name").required(),
        number("weight").hint(t("Multiplies the hot score of its posts.", "帖子的热度将乘以该值。")),
        number("sort_order").hint(t("Lower comes first.", "数值小的排在前面。")),
        choice("status", "visible hidden").required(),
    ]
}

fn buttons<'a>(page: &Page<'a>, section: &Value, sections: &Value) -> Html {
    let (visit, name) = (page.visit, string(&section["name"]));
    let Ok(id) = id_from::<SectionId>(&string(&section["id"])) else { return Html::default() };
    let offer = |form: Form| form.of(section).needs(Permission::ModerateContent).with_reason();
    let edit =
        page.form(offer(Form::edit(format!("edit-{id}"), section).with(terms())), move |input| async move {
            visit.posts.edit_section(&visit.actor, id, input.version(), input.edit()?).await.map(done)
        });
    if section["merged_into_id"].is_string() {
        let about =
            t(format!("{name} shows its own posts again."), format!("“{name}”将重新显示自己的帖子。"));
        let form = Form::dialog(format!("unmerge-{id}"), t("Undo the merge", "撤销合并")).about(about);
        return edit
            + page.form(offer(form), move |input| async move {
                visit.posts.unmerge_section(&visit.actor, id, input.version(), input.all()?).await.map(done)
            });
    }
    let others = by_name(sections).into_iter().filter(|(other, _)| section["id"] != **other);
    let about = t(
        format!("The posts of {name} will show in the other section. This can be undone."),
        format!("“{name}”的帖子将显示在目标版块中，之后可以撤销。"),
    );
    let form = Form::dialog(format!("merge-{id}"), t("Merge", "合并")).about(about).destructive();
    edit + page.form(
        offer(form.with([field("into_id", Kind::Choice).among(others.collect()).required()])),
        move |input| async move {
            visit.posts.merge_section(&visit.actor, id, input.version(), input.all()?).await.map(done)
        },
    )
}

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let (mut page, sections) = (Page::new(visit), all(visit).await?);
    let form = Form::dialog("new", t("New section", "新建版块"))
        .of(&json!({"weight": 1, "sort_order": 0, "status": "visible"}));
    page.button(page.form(
        form.needs(Permission::ModerateContent).with(terms()).creating(),
        move |input| async move {
            visit.posts.create_section(&visit.actor, &visit.key, input.all()?).await.map(done)
        },
    ));
    let shown = json!(visit.posts.list_all_sections(visit.caller(), visit.paged(json!({}))?).await?);
    let table = Table::paged(
        visit,
        &shown,
        t("Make a first section, so that members can post.", "请先新建一个版块，会员才能发帖。"),
    );
    let table = table.linked("name", "sections").columns("status weight sort_order");
    let table = table.column("merged_into_id", |section| named(&sections, &section["merged_into_id"]));
    page.add(table.buttons(|section, _| buttons(&page, section, &sections)));
    Ok(page)
}

pub async fn show(visit: &Visit) -> Result<Page<'_>> {
    let (id, sections) = (visit.id()?, all(visit).await?);
    let section = json!(visit.posts.read_any_section(visit.caller(), id).await?);
    let mut page = Page::titled(visit, string(&section["name"]));
    page.button(
        link_button(&format!("{ROOT}/posts?section_id={id}"), &word("page", "posts"))
            + buttons(&page, &section, &sections),
    );
    let facts = Facts::of(&section)
        .named("id status weight sort_order")
        .fact("merged_into_id", named(&sections, &section["merged_into_id"]));
    page.add(plain_panel(label("section_id"), facts));
    let records = audit::records_of(visit, format!("sections/{id}")).await?;
    let history = audit::history(visit, &records).await?.buttons(|record, _| {
        let Some((form, version)) = audit::rollback(record, &section) else { return Html::default() };
        page.form(form.needs(Permission::ModerateContent), move |input| async move {
            let wanted = request(json!({"version": version, "reason": input.values["reason"]}))?;
            visit.posts.roll_back_section(&visit.actor, id, input.version(), wanted).await.map(done)
        })
    });
    page.add(plain_panel(t("History", "修改历史"), history));
    Ok(page)
}
