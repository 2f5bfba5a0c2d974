//! Service keys, with their scopes and grants.

use jishi_accounts::keys;

use super::kit::*;
use super::{audit, fields};

const SCOPES: &str = "members:read members:write accounts:read accounts:write tokens:mint points:read points:write \
                      orders:read payments:write events:read metrics:read";
const CORE_GRANTS: [&str; 9] = [
    "region",
    "birthday",
    "age",
    "age_band",
    "operator_tags",
    "has_phone",
    "completeness",
    "status",
    "created_at",
];

fn terms(visit: &Visit) -> Result<[Field; 4]> {
    let schema = fields::schema(visit)?;
    let controlled = fields::in_use(&schema).into_iter().filter(|(_, field)| field["privacy"] != "public");
    let extra = controlled.map(|(key, field)| (format!("extra.{key}"), fields::title(key, field)));
    let grants = CORE_GRANTS.map(|name| (name.into(), label(name))).into_iter().chain(extra);
    Ok([
        text("name").required().hint(t("Which service holds it.", "使用该密钥的服务。")),
        number("calls_per_second")
            .hint(t("On each instance. Left empty, no limit.", "每个实例的上限，留空则不限。")),
        field("scopes", Kind::Choices)
            .among(SCOPES.split(' ').map(|scope| (scope.into(), scope.into())).collect()),
        field("grants", Kind::Choices).among(grants.collect()),
    ])
}

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let mut page = Page::new(visit);
    let form = Form::dialog("new", t("New key", "新建密钥"))
        .of(&json!({"calls_per_second": 5000}))
        .with(terms(visit)?)
        .creating()
        .even_in_maintenance();
    page.button(page.form(form, move |input| async move {
        let (schema, mut new) = (visit.profiles.rulebook().schema, input.values.clone());
        // Absent would mean the default.
        new["calls_per_second"] = input.values["calls_per_second"].clone();
        let issued = json!(
            visit
                .keys
                .create(&visit.actor, &visit.key, request(new)?, &|name| schema.check_grant(name))
                .await?
        );
        Ok(Outcome::Show(secret(
            t("Copy the key now. It is shown only this once.", "请立即复制密钥，它只显示这一次。"),
            &string(&issued["token"]),
        )))
    }));
    let keys = json!(keys::list(&visit.platform.db, visit.caller(), visit.paged(json!({}))?).await?);
    let table = Table::paged(
        visit,
        &keys,
        t("Make a key for each service that calls Jishi.", "请为每个调用集市的服务新建一个密钥。"),
    );
    page.add(
        table.linked("name", "service-keys").columns("status scopes grants calls_per_second created_at"),
    );
    Ok(page)
}

pub async fn show(visit: &Visit) -> Result<Page<'_>> {
    let id = visit.id()?;
    let key = json!(visit.keys.read(visit.caller(), id).await?);
    let mut page = Page::titled(visit, string(&key["name"]));
    page.button(audit::button(visit, format!("service-keys/{id}")));
    let revoke = Form::dialog("revoke", t("Revoke", "吊销")).destructive();
    let revoke = revoke.about(t(
        "Its service is locked out at once. This cannot be undone.",
        "使用该密钥的服务将立即无法调用，且无法恢复。",
    ));
    let forms =
        [(Form::edit("edit", &key).with(terms(visit)?), None), (revoke, Some(json!({"status": "revoked"})))];
    for (form, fixed) in forms.into_iter().filter(|_| key["status"] == "active") {
        page.button(page.form(form.with_reason().even_in_maintenance(), move |input| async move {
            let (schema, edit) = (
                visit.profiles.rulebook().schema,
                input.edit_of(fixed.unwrap_or_else(|| input.changes.clone()))?,
            );
            visit
                .keys
                .edit(&visit.actor, id, input.version(), edit, &|name| schema.check_grant(name))
                .await
                .map(done)
        }));
    }
    page.add(plain_panel(
        t("Details", "详情"),
        Facts::of(&key).named("id status scopes grants calls_per_second created_at"),
    ));
    Ok(page)
}
