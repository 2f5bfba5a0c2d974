//! The audit log, and the history of one item.

use std::collections::BTreeSet;

use jishi_platform::audit::{self, AuditRecord};
use jishi_profiles::schema::ProfileSchema;

use super::extension_fields::{self, ExtensionField};
use super::names::Names;
use super::prelude::*;

const MAX_DIFFERENCES: usize = 40;
/// Each kind of target that has a page, with the list that the page is in.
const TARGET_PAGES: [(&str, &str); 12] = [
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

struct Difference<'a> {
    /// The keys that lead to the value, with dots between them.
    path: String,
    before: &'a Value,
    after: &'a Value,
}

fn differences<'a>(path: &str, before: &'a Value, after: &'a Value) -> Vec<Difference<'a>> {
    if !before.is_object() && !after.is_object() {
        return Vec::from_iter((before != after).then(|| Difference { path: path.into(), before, after }));
    }
    let keys = BTreeSet::from_iter(json_entries(before).chain(json_entries(after)).map(|(key, _)| key));
    let path_of = |key| if path.is_empty() { String::clone(key) } else { format!("{path}.{key}") };
    keys.into_iter().flat_map(|key| differences(&path_of(key), &before[key], &after[key])).collect()
}

fn path_title(schema: &ProfileSchema, path: &str) -> String {
    match path.strip_prefix("extra.") {
        Some(key) => ExtensionField::find(schema, key).map_or_else(|| key.into(), |field| field.title()),
        None => Vec::from_iter(path.split('.').map(label)).join(" · "),
    }
}

/// The values that differ between two JSON objects.
pub fn diff(context: &Context, schema: &ProfileSchema, before: &Value, after: &Value) -> Html {
    let differences = differences("", before, after);
    let regions = context.profiles.context().regions;
    let side = |element, path: &str, value: &Value, other: &Value| {
        let value = match (value, other) {
            // Lists can be long, so only the items that differ are shown.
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
            tag(element, "", show_json(path, &value))
        }
    };
    let row = |Difference { path, before, after }: &Difference| {
        let old = side("del", path, before, after);
        let new = side("ins", path, after, before);
        if old.is_empty() && new.is_empty() {
            return Html::default();
        }
        let arrow = if old.is_empty() || new.is_empty() { "" } else { " → " };
        tag("dt", "", path_title(schema, path)) + tag("dd", "", old + arrow.into() + new)
    };
    let omitted = differences.len().saturating_sub(MAX_DIFFERENCES);
    let rest = (omitted > 0).then(|| tag("dt", "", format!("+{omitted}")));
    tag("dl", "changes", Html::from_iter(differences.iter().take(MAX_DIFFERENCES).map(row).chain(rest)))
}

fn action(record: &AuditRecord) -> Html {
    word("action", &record.audit.action).into()
}

/// The target is a link if it has a page that the operator may open.
fn action_and_target(context: &Context, record: &AuditRecord) -> Html {
    let target = record.audit.target.as_str();
    let (kind, id) = target.split_once('/').unwrap_or_default();
    let page = TARGET_PAGES.iter().find(|(known, _)| *known == kind && jishi_kernel::parse_id(id).is_some());
    let target = match page.filter(|(_, list)| context.may_open(&format!("/{list}/{{id}}"))) {
        Some((_, list)) => link(&item_url(list, id), tag("code", "", target)),
        None => tag("code", "muted", target),
    };
    tag("p", "", action(record)) + target
}

async fn table<'a>(
    context: &Context,
    records: &'a ListPage<AuditRecord>,
    action_cell: impl Fn(&AuditRecord) -> Html,
) -> Result<Table<'a, AuditRecord>> {
    let names =
        Names::of_actors(context, records.items.iter().map(|record| &record.audit.actor).collect()).await?;
    let schema = extension_fields::schema(context)?;
    let empty_text = t(
        "No record fits. Changes appear here as they are made.",
        "没有符合条件的记录。每次修改都会记录在这里。",
    );
    Ok(Table::paged(&context.browser, records, empty_text)
        .column("at", |record| record.created_at)
        .column("actor", |record| {
            let address = record.audit.source_address.as_deref().unwrap_or_default();
            names.actor(&record.audit.actor) + tag("p", "muted", address)
        })
        .column("action", action_cell)
        .column("changes", |record| diff(context, &schema, &record.audit.before, &record.audit.after))
        .column("reason", |record| &record.audit.reason))
}

/// For the records of one item, so it leaves out their target.
pub async fn history_table<'a>(
    context: &Context,
    records: &'a ListPage<AuditRecord>,
) -> Result<Table<'a, AuditRecord>> {
    table(context, records, action).await
}

pub async fn records_of(context: &Context, target: &str) -> Result<ListPage<AuditRecord>> {
    audit::list(&context.platform, context.caller(), context.page_query_with(json!({"target": target}))?)
        .await
}

/// A link to the records of one item.
pub fn button(context: &Context, target: &str) -> Html {
    let button = link_button(&format!("{ROOT}/audit?target={target}"), t("History", "修改历史"));
    if context.may(Permission::ReadAudit) { button } else { Html::default() }
}

/// `None` for a record that holds no earlier values, such as that of a creation.
pub fn version_before(record: &AuditRecord) -> Option<i64> {
    json_entries(&record.audit.before).next()?;
    Some(record.audit.version? - 1)
}

pub fn rollback_form(target_version: i64, current_version: i64) -> Form {
    Form::dialog(format!("roll-back-{target_version}"), t("Roll back", "回滚"))
        .at_version(current_version)
        .about(t(
            "Undoes this change and all later ones, as a new version.",
            "撤销这次及之后的所有修改，并生成一个新版本。",
        ))
        .destructive()
        .with_reason()
}

pub async fn list(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let query = page.search(Form::search([text("member_id"), text("target")]))?;
    let records = audit::list(&context.platform, context.caller(), query).await?;
    page.add(table(context, &records, |record| action_and_target(context, record)).await?);
    Ok(page)
}
