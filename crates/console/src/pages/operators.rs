//! Who may sign in to the console.

use std::collections::HashMap;

use jishi_accounts::operators::{Operator, OperatorStatus};
use jishi_kernel::Role;

use super::prelude::*;
use super::shop_lookup;

show_as_label!(Role);
show_as_status!(OperatorStatus);

fn role_select() -> Field {
    choice("role", &[Role::Support, Role::Operator, Role::Administrator, Role::ShopStaff]).required()
}

fn new_password(name: &str) -> Field {
    password(name).hint(t("At least 12 characters.", "至少 12 个字符。")).autocomplete("new-password")
}

fn role_description(role: Role) -> &'static str {
    match role {
        Role::Administrator => t(
            "Everything, with keys, operators, erasure and the system.",
            "全部权限，包括密钥、操作员、注销会员和系统设置。",
        ),
        Role::Operator => {
            t("Changes members, content, shops, sales and rules.", "可修改会员、内容、店铺、秒杀和规则。")
        }
        Role::Support => {
            t("Reads members, content, orders and the audit log.", "可查看会员、内容、订单和审计日志。")
        }
        Role::ShopStaff => {
            t("Redeems the vouchers of one shop, and sees its sales.", "可核销本店券码，查看本店的秒杀活动。")
        }
    }
}

fn edit_button(page: &Page, operator: &Operator) -> Html {
    let context = page.context;
    let id = operator.id;
    if id == context.operator.id {
        return link_button(&format!("{ROOT}/me"), t("You", "本人"));
    }
    let form =
        Form::edit(format!("edit-{id}"), operator).about(tag("h3", "", operator.username.as_str())).with([
            role_select(),
            field("shop_id", Kind::Pick).hint(t("Only for shop staff: its id.", "仅店员需要：店铺 ID。")),
            choice("status", OperatorStatus::VARIANTS).required(),
            new_password("password").hint(t(
                "Left empty, it stays. A new one ends their sessions.",
                "留空则不变。修改后对方需重新登录。",
            )),
        ]);
    page.form(form.with_reason(), move |input| async move {
        context.edit_operator(&context.actor, id, input.version(), input.edit()?).await.map(done)
    })
}

pub async fn list(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let shop_picker = shop_lookup::picker(context).await?;
    let form = Form::dialog("new", t("New operator", "新建操作员")).creating().with([
        text("username").required(),
        new_password("password").required(),
        role_select(),
        shop_picker.hint(t("Only for shop staff: its name or its id.", "仅店员需要：店铺名称或 ID。")),
    ]);
    page.button(page.form(form, move |input| async move {
        context.create_operator(&context.actor, &context.idempotency, input.request()?).await.map(done)
    }));

    let operators = context.operators.list(context.caller(), context.page_query()?).await?;
    let mut shop_links = HashMap::new();
    for operator in &operators.items {
        if let Some(shop_id) = operator.shop_id {
            shop_links.insert(operator.id, shop_lookup::link(context, shop_id).await?);
        }
    }
    let empty_text = t("Add an account for each colleague.", "请为每位同事新建一个账号。");
    let table = Table::paged(&context.browser, &operators, empty_text)
        .column("username", |operator| &operator.username)
        .column("role", |operator| operator.role)
        .column("shop_id", |operator| shop_links.get(&operator.id).cloned().unwrap_or_default())
        .column("status", |operator| operator.status)
        .column("created_at", |operator| operator.created_at)
        .buttons(|operator| edit_button(&page, operator));
    page.add(table);

    let mut roles = Details::default();
    for role in Role::VARIANTS {
        roles = roles.labelled_row(enum_label(role), role_description(*role));
    }
    page.add(plain_panel(t("Roles", "角色"), roles));
    Ok(page)
}

pub async fn me(context: &Context) -> Result<Page<'_>> {
    let operator = &context.operator;
    let mut page = Page::titled(context, &operator.username);
    let form = Form::dialog("password", t("Change the password", "修改密码"))
        .about(t("Your other sessions end.", "你在其他设备上的登录将失效。"))
        .with([password("current_password").required(), new_password("new_password").required()])
        .saving();
    page.button(page.form(form, move |input| async move {
        context.operators.change_password(&context.actor, input.request()?).await.map(done)
    }));
    let details = Details::default()
        .row("role", operator.role)
        .row_if_set("shop_id", operator.shop_id)
        .row("created_at", operator.created_at)
        .row("time_zone", context.time_zone().iana_name().unwrap_or("UTC"));
    page.add(plain_panel(t("Your account", "我的账号"), details));
    Ok(page)
}
