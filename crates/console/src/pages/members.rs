//! Finding members.

use jishi_accounts::account;
use jishi_kernel::errors::{no_member, required};
use jishi_kernel::{Id, MemberId};
use jishi_profiles::{MemberStatus, ProfileView};

use super::extension_fields::{self, ExtensionField};
use super::names::member_link;
use super::prelude::*;

show_as_status!(MemberStatus);

pub async fn read(context: &Context, id: MemberId) -> Result<ProfileView> {
    let mut batch = context.profiles.batch_get(context.caller(), request(json!({"ids": [id]}))?).await?;
    batch.items.pop().ok_or_else(no_member)
}

pub fn display_name(profile: &ProfileView) -> String {
    profile.nickname.clone().unwrap_or_else(|| profile.id.to_string())
}

pub fn back_button(id: MemberId) -> Html {
    link_button(&item_url("members", id), t("Back to the member", "返回会员"))
}

pub fn province_picker(context: &Context) -> Field {
    region_picker(context, "province", "0000")
}

/// It offers provinces and prefectures. Any other code can be typed.
pub fn city_picker(context: &Context) -> Field {
    region_picker(context, "city", "00")
}

fn region_picker(context: &Context, name: &str, code_suffix: &str) -> Field {
    let regions = context.profiles.context().regions;
    let offered = regions.0.iter().filter(|(code, _)| code.ends_with(code_suffix));
    field(name, Kind::Pick).options(offered.map(|(code, name)| (code.clone(), name.clone())))
}

/// Adds the search form, and returns the filter that it asks for.
pub fn search(page: &mut Page) -> Result<Value> {
    let schema = extension_fields::schema(page.context)?;
    let searchable = ExtensionField::in_use(&schema).into_iter().filter(|field| field.definition.searchable);
    let mut filter = page.search_values(Form::search([
        text("nickname_prefix"),
        city_picker(page.context),
        text("tag"),
        choice("status", MemberStatus::VARIANTS),
        field("field", Kind::Choice).options(searchable.map(|field| (field.path(), field.title()))),
        text("value"),
        number("min_completeness"),
        number("max_completeness"),
        time("created_from"),
        time("created_before"),
    ]))?;
    match (take_value(&mut filter, "field"), take_value(&mut filter, "value")) {
        (Some(path), Some(value)) => filter[json_text(&path)] = value,
        (Some(_), None) => return Err(Error::invalid("value", required())),
        (None, Some(_)) => return Err(Error::invalid("field", required())),
        (None, None) => {}
    }
    Ok(filter)
}

pub fn table(table: Table<ProfileView>) -> Table<ProfileView> {
    table
        .column("nickname", |member| member_link(member.id, member.nickname.as_deref()))
        .column("id", |member| member.id.to_string())
        .column("city_name", |member| &member.city_name)
        .column("operator_tags", |member| &member.operator_tags)
        .column("progress_of_profile", |member| {
            member.completeness.map(|percent| progress(percent, 100) + format!("{percent}%").into())
        })
        .column("status", |member| member.status)
        .column("created_at", |member| member.created_at)
}

fn lookup_button(page: &Page) -> Html {
    let context = page.context;
    let form = Form::dialog("lookup", t("Find by id or phone", "按 ID 或手机号查找"))
        .with([text("id").read_by_page(), text("phone")])
        .submitting(t("Find", "查找"))
        .even_in_maintenance();
    page.form(form, move |input| async move {
        let typed_id = input.values["id"].as_str();
        let found = match typed_id {
            Some(id) => find_by_id(context, id).await,
            None => account::look_up(&context.platform, &context.actor, input.request()?)
                .await
                .map(|account| account.id),
        };
        let input_name = if typed_id.is_some() { "id" } else { "phone" };
        match found {
            Err(Error::NotFound(_)) => Err(Error::invalid(input_name, errors::matches_no_member())),
            found => Ok(Outcome::Redirect(item_url("members", found?))),
        }
    })
}

async fn find_by_id(context: &Context, id: &str) -> Result<MemberId> {
    let id = MemberId::parse(id).ok_or_else(no_member)?;
    Ok(read(context, id).await?.id)
}

fn new_button(page: &Page) -> Html {
    let context = page.context;
    let form =
        Form::dialog("new", t("New member", "新建会员")).needs(Permission::CreateMembers).creating().with([
            text("nickname").required(),
            text("phone"),
            text("id").hint(t("Left empty, one is made.", "留空则自动生成。")),
        ]);
    page.form(form, move |input| async move {
        let member = context.create_member(&context.actor, &context.idempotency, input.request()?).await?;
        Ok(created("members", member.id))
    })
}

pub async fn list(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    page.button(lookup_button(&page));
    if context.may(Permission::EditMembers) {
        let mut query = context.browser.query.clone();
        query.set("cursor", "");
        page.button(link_button(&query.url("/console/bulk-edits/new"), t("Edit in bulk", "批量修改")));
    }
    page.button(new_button(&page));
    let filter = search(&mut page)?;
    let members = context.profiles.list(context.caller(), context.page_query_with(filter)?).await?;
    let empty_text = t(
        "No member fits. Widen the search, or bring members in under Imports.",
        "没有符合条件的会员。请放宽条件，或在“导入”中添加会员。",
    );
    page.add(table(Table::paged(&context.browser, &members, empty_text)));
    Ok(page)
}
