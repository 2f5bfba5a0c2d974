//! Finding members.

use jishi_accounts::account;
use jishi_kernel::input::Invalid;
use jishi_kernel::{Id, MemberId};

use super::fields;
use super::kit::*;

/// Provinces and prefectures are offered, and any other code can be typed.
pub fn region(visit: &Visit, name: &str) -> Field {
    let (regions, end) = (visit.profiles.rulebook().regions, if name == "province" { "0000" } else { "00" });
    let offered = regions.0.iter().filter(|(code, _)| code.ends_with(end));
    field(name, Kind::Pick).among(offered.map(|(code, name)| (code.clone(), name.clone())).collect())
}

/// Adds the search form, and returns the filter that it asks for.
pub fn filter(page: &mut Page) -> Result<Value> {
    let schema = fields::schema(page.visit)?;
    let searchable = fields::in_use(&schema).into_iter().filter(|(_, field)| field["searchable"] == true);
    let searchable = searchable.map(|(key, field)| (format!("extra.{key}"), fields::title(key, field)));
    let mut filter = page.filter(Form::search([
        text("nickname_prefix"),
        region(page.visit, "city"),
        text("tag"),
        choice("status", "active deactivated disabled erased"),
        field("field", Kind::Choice).among(searchable.collect()),
        text("value"),
        number("min_completeness"),
        number("max_completeness"),
        time("created_from"),
        time("created_before"),
    ]))?;
    let mut take = |name| filter.as_object_mut().and_then(|filter| filter.remove(name));
    match (take("field"), take("value")) {
        (Some(field), Some(value)) => filter[string(&field)] = value,
        (None, None) => {}
        (field, _) => {
            return Err(Error::invalid(
                if field.is_none() { "field" } else { "value" },
                jishi_kernel::errors::required(),
            ));
        }
    }
    Ok(filter)
}

pub fn table(table: Table) -> Table {
    let score = |member: &Value| {
        progress(integer(&member["completeness"]), 100) + format!("{}%", member["completeness"]).into()
    };
    table
        .linked("nickname", "members")
        .columns("id city_name operator_tags")
        .column("progress_of_profile", score)
        .columns("status created_at")
}

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let mut page = Page::new(visit);
    let lookup = Form::dialog("lookup", t("Find by id or phone", "按 ID 或手机号查找"))
        .with([text("id"), text("phone")]);
    page.button(page.form(
        lookup.submitting(t("Find", "查找")).even_in_maintenance(),
        move |input| async move {
            let (name, found) = match input.values["id"].as_str() {
                Some(id) => ("id", find_by_id(visit, id).await),
                None => (
                    "phone",
                    account::look_up(&visit.platform, &visit.actor, input.all()?)
                        .await
                        .map(|account| account.id),
                ),
            };
            match found {
                Err(Error::NotFound(_)) => {
                    Err(Error::invalid(name, Invalid::new("not_found", "is that of no member")))
                }
                found => Ok(Outcome::Found(format!("{ROOT}/members/{}", found?))),
            }
        },
    ));
    if visit.may(Permission::EditMembers) {
        let mut query = visit.browser.query.clone();
        query.set("cursor", "");
        page.button(link_button(&query.url("/console/bulk-edits/new"), t("Edit in bulk", "批量修改")));
    }
    let new = Form::dialog("new", t("New member", "新建会员")).needs(Permission::CreateMembers).creating();
    let id = text("id").hint(t("Left empty, one is made.", "留空则自动生成。"));
    page.button(page.form(
        new.with([text("nickname").required(), text("phone"), id]),
        move |input| async move {
            Ok(made("members", json!(visit.create_member(&visit.actor, &visit.key, input.all()?).await?)))
        },
    ));
    let filter = filter(&mut page)?;
    let members = json!(visit.profiles.list(visit.caller(), visit.paged(filter)?).await?);
    let advice = t(
        "No member fits. Widen the search, or bring members in under Imports.",
        "没有符合条件的会员。请放宽条件，或在“导入”中添加会员。",
    );
    page.add(table(Table::paged(visit, &members, advice)));
    Ok(page)
}

async fn find_by_id(visit: &Visit, id: &str) -> Result<MemberId> {
    let id = MemberId::parse(id).ok_or(jishi_kernel::errors::no_member())?;
    visit.profiles.read(visit.caller(), id).await.map(|_| id)
}
