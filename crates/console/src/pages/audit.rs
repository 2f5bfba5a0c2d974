//! The audit log, and the history of one thing.

use std::collections::BTreeSet;

use jishi_platform::audit;

use super::fields;
use super::kit::*;
use crate::site;

const MAX_DIFFERENCES: usize = 40;
/// The targets that have a page, with the list that it is in.
const PAGES: [(&str, &str); 12] = [
    ("accounts", "members"),
    ("bulk-edits", "bulk-edits"),
    ("imports", "imports"),
    ("members", "members"),
    ("orders", "orders"),
    ("points", "members"),
    ("posts", "posts"),
    ("sales", "sales"),
    ("sections", "sections"),
    ("service-keys", "service-keys"),
    ("shops", "shops"),
    ("sinks", "sinks"),
];

/// Each differing value's path, with what it was and what it became.
fn differences<'a>(path: &str, before: &'a Value, after: &'a Value) -> Vec<(String, &'a Value, &'a Value)> {
    if !before.is_object() && !after.is_object() {
        return Vec::from_iter((before != after).then(|| (path.into(), before, after)));
    }
    let names = BTreeSet::from_iter(entries(before).chain(entries(after)).map(|(name, _)| name));
    let within = |name| if path.is_empty() { String::clone(name) } else { format!("{path}.{name}") };
    names.into_iter().flat_map(|name| differences(&within(name), &before[name], &after[name])).collect()
}

pub fn comparison(visit: &Visit, schema: &Value, before: &Value, after: &Value) -> Html {
    let (found, regions) = (differences("", before, after), visit.profiles.rulebook().regions);
    let row = |(path, old, new): &(String, &Value, &Value)| {
        let title = match path.split_once('.') {
            Some(("extra", key)) => fields::title(key, &schema["fields"][key]),
            Some((outer, inner)) => {
                format!("{} · {}", label(outer), inner.split('.').map(label).collect::<Vec<_>>().join(" · "))
            }
            None => label(path),
        };
        let marked = |mark, value: &Value, other: &Value| {
            // Of two long lists, only the items that differ.
            let value = match (value, other) {
                (Value::Array(own), Value::Array(others)) => {
                    let others = BTreeSet::from_iter(others.iter().map(Value::to_string));
                    own.iter().filter(|item| !others.contains(&item.to_string())).cloned().collect()
                }
                (Value::String(code), _) if path == "city" || path == "province" => {
                    regions.0.get(code).unwrap_or(code).as_str().into()
                }
                _ => value.clone(),
            };
            if value.is_null() || value == json!([]) {
                Html::default()
            } else {
                tag(mark, "", display(path, &value))
            }
        };
        let (old, new) = (marked("del", old, new), marked("ins", new, old));
        let arrow = if old.is_empty() || new.is_empty() { "" } else { " → " };
        if old.is_empty() && new.is_empty() {
            old
        } else {
            tag("dt", "", title) + tag("dd", "", old + arrow.into() + new)
        }
    };
    let rest =
        (found.len() > MAX_DIFFERENCES).then(|| tag("dt", "", format!("+{}", found.len() - MAX_DIFFERENCES)));
    tag("dl", "changes", Html::from_iter(found.iter().take(MAX_DIFFERENCES).map(row).chain(rest)))
}

async fn table<'a>(visit: &Visit, records: &'a Value, is_of_one_thing: bool) -> Result<Table<'a>> {
    let (names, schema) =
        (Names::of(visit, items(&records["items"]), &["actor"]).await?, fields::schema(visit)?);
    let action = |record: &Value| {
        let (action, target) = (word("action", &string(&record["action"])), string(&record["target"]));
        let (kind, id) = target.split_once('/').unwrap_or_default();
        let page = PAGES.iter().find(|(known, _)| *known == kind && jishi_kernel::parse_id(id).is_some());
        match page.filter(|(_, list)| site::is_open_to(visit.caller(), &format!("/{list}/{{id}}"))) {
            _ if is_of_one_thing => action.into(),
            Some((_, list)) => {
                tag("p", "", action) + link(&format!("{ROOT}/{list}/{id}"), tag("code", "", target.as_str()))
            }
            None => tag("p", "", action) + tag("code", "muted", target.as_str()),
        }
    };
    let table = Table::paged(
        visit,
        records,
        t(
            "No record fits. Changes appear here as they are made.",
            "没有符合条件的记录。每次修改都会记录在这里。",
        ),
    );
    Ok(table
        .column("at", |record| display("created_at", &record["created_at"]))
        .column("actor", |record| {
            names.show(&record["actor"]) + tag("p", "muted", string(&record["source_address"]))
        })
        .column("action", action)
        .column("changes", |record| comparison(visit, &schema, &record["before"], &record["after"]))
        .columns("reason"))
}

pub async fn history<'a>(visit: &Visit, records: &'a Value) -> Result<Table<'a>> {
    table(visit, records, true).await
}

pub async fn records_of(visit: &Visit, target: String) -> Result<Value> {
    Ok(json!(audit::list(&visit.platform, visit.caller(), visit.paged(json!({"target": target}))?).await?))
}

/// Leads to the records of one thing.
pub fn button(visit: &Visit, target: String) -> Html {
    let button = link_button(&format!("{ROOT}/audit?target={target}"), t("History", "修改历史"));
    if visit.may(Permission::ReadAudit) { button } else { Html::default() }
}

/// The form that takes `thing` back to how it was before `record`, and that version.
pub fn rollback(record: &Value, thing: &Value) -> Option<(Form, i64)> {
    let version =
        Some(integer(&record["version"]) - 1).filter(|_| entries(&record["before"]).next().is_some())?;
    let about = t(
        "Undoes this change and all later ones, as a new version.",
        "撤销这次及之后的所有修改，并生成一个新版本。",
    );
    let form = Form::dialog(format!("roll-back-{version}"), t("Roll back", "回滚")).of(thing).about(about);
    Some((form.destructive().with_reason(), version))
}

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let mut page = Page::new(visit);
    let filter = page.filter(Form::search([text("member_id"), text("target")]))?;
    let records = json!(audit::list(&visit.platform, visit.caller(), visit.paged(filter)?).await?);
    page.add(table(visit, &records, false).await?);
    Ok(page)
}
