//! The fields of a profile, and their weights in its completeness.

use jishi_kernel::input::Invalid;

use super::audit;
use super::kit::*;

const CORE_WEIGHTS: [&str; 7] =
    ["nickname", "avatar_url", "gender", "birthday", "region", "signature", "phone"];
const LIMITS: [&str; 5] = ["max_length", "max_items", "min", "max", "choices"];

pub fn schema(visit: &Visit) -> Result<Value> {
    Ok(json!(visit.profiles.read_schema(visit.caller())?))
}

pub fn title(key: &str, field: &Value) -> String {
    let [own, other] = t(["label", "label_zh"], ["label_zh", "label"]);
    field[own].as_str().or(field[other].as_str()).unwrap_or(key).into()
}

fn by_group(schema: &Value) -> Vec<(&String, &Value)> {
    let mut fields = Vec::from_iter(entries(&schema["fields"]));
    fields.sort_by_key(|(_, field)| field["group"].as_str());
    fields
}

pub fn in_use(schema: &Value) -> Vec<(&String, &Value)> {
    by_group(schema).into_iter().filter(|(_, field)| field["retired"] != true).collect()
}

fn group_of(field: &Value) -> String {
    word("value", field["group"].as_str().unwrap_or("other"))
}

/// One for each field in use, under the heading of its group.
fn under_headings(schema: &Value, input: impl Fn(&str, &Value) -> Field) -> Vec<Field> {
    let fields = in_use(schema);
    let groups = fields.chunk_by(|one, next| one.1["group"] == next.1["group"]);
    let input = |(key, field): &(&String, &Value)| input(key, field).labelled(title(key, field));
    groups
        .flat_map(|group| std::iter::once(heading(group_of(group[0].1))).chain(group.iter().map(input)))
        .collect()
}

/// For a member's values.
pub fn inputs(schema: &Value) -> Vec<Field> {
    under_headings(schema, |key, definition| {
        let name = &format!("extra.{key}");
        match definition["type"].as_str().unwrap_or_default() {
            "number" => number(name),
            "boolean" => field(name, Kind::MaybeFlag),
            "date" => field(name, Kind::Date),
            "text_list" => lines(name),
            "choice" => field(name, Kind::Choice)
                .among(items(&definition["choices"]).iter().map(|one| (string(one), string(one))).collect()),
            _ => text(name),
        }
    })
}

fn definition() -> [Field; 14] {
    [
        text("label"),
        text("label_zh"),
        text("group"),
        choice("type", "text number boolean date choice url text_list").required(),
        choice("privacy", "controlled public").required(),
        choice("written_by", "member operator").required(),
        flag("searchable"),
        flag("retired"),
        heading(t("Limits, as far as they apply to the type", "限制（按类型填写）")),
        number("max_length"),
        number("max_items"),
        number("min"),
        number("max"),
        lines("choices").wide(),
    ]
}

async fn save(visit: &Visit, input: &Input, key: &str, mut patch: Value) -> Result<Outcome> {
    if patch["choices"] == json!([]) {
        patch["choices"] = Value::Null;
    }
    let (edit, path) = (input.edit_of(json!({"fields": {key: patch}}))?, format!("fields.{key}"));
    match visit.profiles.edit_schema(&visit.actor, input.version(), edit).await {
        Err(Error::Invalid(mut errors)) => {
            for error in &mut errors {
                if let Some(rest) = error.field.strip_prefix(&path) {
                    error.field = rest.strip_prefix('.').unwrap_or("key").into();
                }
            }
            Err(Error::Invalid(errors))
        }
        saved => saved.map(done),
    }
}

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let (mut page, schema) = (Page::new(visit), schema(visit)?);
    page.button(audit::button(visit, "profile-schema".into()));
    let core = CORE_WEIGHTS.map(|name| number(&format!("weights.{name}")));
    let form = Form::dialog("weights", t("Weights", "完整度权重")).of(&schema).saving();
    let form = form.about(t(
        "They must sum to 100. Every member's completeness is then worked out anew.",
        "各项之和必须为 100。保存后将重新计算所有会员的完整度。",
    ));
    let form =
        form.with(core).with(under_headings(&schema, |key, _| number(&format!("fields.{key}.weight"))));
    page.button(page.form(form.with_reason(), move |input| async move {
        visit.profiles.edit_schema(&visit.actor, input.version(), input.edit()?).await.map(done)
    }));
    let first = json!({"version": schema["version"], "type": "text", "privacy": "controlled", "written_by": "member"});
    let key = text("key")
        .required()
        .wide()
        .hint(t("Its name in the API: a-z, 0-9 and _.", "在 API 中的名称，可用 a-z、0-9 和 _。"));
    let (form, known) = (
        Form::dialog("new", t("New field", "新建字段")).of(&first).with([key]).with(definition()),
        schema.clone(),
    );
    page.button(page.form(form.with_reason().creating(), move |input| async move {
        let (mut patch, key) = (input.values.clone(), string(&input.values["key"]));
        if known["fields"].get(&key).is_some() {
            return Err(Error::invalid("key", Invalid::new("taken", "is that of another field")));
        }
        patch
            .as_object_mut()
            .into_iter()
            .for_each(|patch| patch.retain(|name, _| name != "key" && name != "reason"));
        save(visit, &input, &key, patch).await
    }));

    let weights = CORE_WEIGHTS.map(|name| (label(name), string(&schema["weights"][name]).into()));
    page.add(tag("h2", "", t("Weights of the built-in fields", "内置字段的权重")) + figures(weights));
    let rows = Value::from_iter(by_group(&schema).into_iter().map(|(key, field)| {
        let mut row = field.clone();
        (row["id"], row["name"]) = (json!(key), title(key, field).into());
        row
    }));
    let table =
        Table::new(&rows, t("Add a field to store more about members.", "新建字段即可保存更多会员资料。"))
            .linked("name", "fields");
    let table = table
        .column("key", |field| tag("code", "", string(&field["id"])))
        .column("group", |field| group_of(field).into());
    page.add(table.columns("type privacy written_by weight searchable retired"));
    Ok(page)
}

pub async fn show(visit: &Visit) -> Result<Page<'_>> {
    let (schema, key) = (schema(visit)?, &visit.parameter);
    let mut field = schema["fields"].get(key).ok_or(Error::NotFound("no such field".into()))?.clone();
    field["version"] = schema["version"].clone();
    let mut page = Page::titled(visit, title(key, &field));
    let warning = t(
        "This holds for every member at once. A field that everyone may see shows what members have already filled in.",
        "修改会立即对所有会员生效。改为所有人可见后，会员已填写的内容也会公开。",
    );
    let form = Form::edit("edit", &field).about(notice("warn", warning)).with(definition()).with_reason();
    let form = page.form(form, move |input| async move {
        let mut patch = input.changes.clone();
        // A new type drops the limits that are not given with it, so those that were left in the form go along.
        if patch.get("type").is_some() {
            LIMITS.iter().for_each(|limit| patch[limit] = input.values[limit].clone());
        }
        save(visit, &input, key, patch).await
    });
    page.button(form);
    let facts = Facts::of(&field).fact("group", group_of(&field));
    let facts = facts.named("type privacy written_by weight searchable retired").if_set(&LIMITS.join(" "));
    page.add(plain_panel(tag("code", "", key.as_str()), facts));
    Ok(page)
}
