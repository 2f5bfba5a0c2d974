//! Who may sign in to the console.

use std::collections::HashMap;

use super::kit::*;
use super::shops;

fn role() -> Field {
    choice("role", "support operator administrator shop_staff").required()
}

fn new_password(name: &str) -> Field {
    password(name).hint(t("At least 12 characters.", "至少 12 个字符。")).completing("new-password")
}

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let mut page = Page::new(visit);
    let for_staff = t("Only for shop staff: its name or its id.", "仅店员需要：店铺名称或 ID。");
    let form = Form::dialog("new", t("New operator", "新建操作员")).creating();
    let form = form.with([
        text("username").required(),
        new_password("password").required(),
        role(),
        shops::pick(visit).await?.hint(for_staff),
    ]);
    page.button(page.form(form, move |input| async move {
        visit.create_operator(&visit.actor, &visit.key, input.all()?).await.map(done)
    }));
    let operators = json!(visit.operators.list(visit.caller(), visit.paged(json!({}))?).await?);
    let table = Table::paged(
        visit,
        &operators,
        t("Add an account for each colleague.", "请为每位同事新建一个账号。"),
    );
    let mut shop_names = HashMap::new();
    for id in
        items(&operators["items"]).iter().map(|operator| &operator["shop_id"]).filter(|id| !id.is_null())
    {
        shop_names.insert(id, shops::named(visit, id).await?);
    }
    let table = table
        .columns("username role")
        .column("shop_id", |operator| shop_names.get(&operator["shop_id"]).cloned().unwrap_or_default());
    page.add(table.columns("status created_at").buttons(|operator, id| {
        if operator["id"] == visit.operator["id"] {
            return link_button(&format!("{ROOT}/me"), t("You", "本人"));
        }
        let form = Form::edit(format!("edit-{id}"), operator)
            .about(tag("h3", "", string(&operator["username"])))
            .with([
                role(),
                field("shop_id", Kind::Pick).hint(t("Only for shop staff: its id.", "仅店员需要：店铺 ID。")),
                choice("status", "active disabled").required(),
                new_password("password").hint(t(
                    "Left empty, it stays. A new one ends their sessions.",
                    "留空则不变。修改后对方需重新登录。",
                )),
            ]);
        page.form(form.with_reason(), move |input| async move {
            visit.edit_operator(&visit.actor, id_from(&id)?, input.version(), input.edit()?).await.map(done)
        })
    }));
    let roles = [
        (
            "administrator",
            t(
                "Everything, with keys, operators, erasure and the system.",
                "全部权限，包括密钥、操作员、注销会员和系统设置。",
            ),
        ),
        (
            "operator",
            t("Changes members, content, shops, sales and rules.", "可修改会员、内容、店铺、秒杀和规则。"),
        ),
        (
            "support",
            t("Reads members, content, orders and the audit log.", "可查看会员、内容、订单和审计日志。"),
        ),
        (
            "shop_staff",
            t(
                "Redeems the vouchers of one shop, and sees its sales.",
                "可核销本店券码，查看本店的秒杀活动。",
            ),
        ),
    ];
    let facts = roles
        .into_iter()
        .fold(Facts::of(&Value::Null), |facts, (role, rights)| facts.labelled(word("value", role), rights));
    page.add(plain_panel(t("Roles", "角色"), facts));
    Ok(page)
}

pub async fn me(visit: &Visit) -> Result<Page<'_>> {
    let mut page = Page::titled(visit, string(&visit.operator["username"]));
    let form = Form::dialog("password", t("Change the password", "修改密码"))
        .about(t("Your other sessions end.", "你在其他设备上的登录将失效。"));
    let form = form
        .with([password("current_password").required(), new_password("new_password").required()])
        .saving();
    page.button(page.form(form, move |input| async move {
        visit.operators.change_password(&visit.actor, input.all()?).await.map(done)
    }));
    let zone = visit.time_zone().iana_name().unwrap_or("UTC");
    page.add(plain_panel(
        t("Your account", "我的账号"),
        Facts::of(&visit.operator)
            .named("role")
            .if_set("shop_id")
            .named("created_at")
            .fact("time_zone", zone),
    ));
    Ok(page)
}
