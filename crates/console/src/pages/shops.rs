//! Shops.

use super::kit::*;
use super::{audit, sales};

/// Any other can be given by its id.
pub async fn pick(visit: &Visit) -> Result<Field> {
    let shops = json!(
        visit.sales.find_shops_even_if_hidden(visit.caller(), request(json!({"limit": "1000"}))?).await?
    );
    Ok(field("shop_id", Kind::Pick)
        .among(by_name(&shops))
        .hint(t("Its name or its id.", "输入店铺名称或 ID。")))
}

pub async fn named(visit: &Visit, id: &Value) -> Result<Html> {
    let shop = visit.sales.read_shop_even_if_hidden(visit.caller(), id_from(&string(id))?).await?;
    Ok(link_to("shops", &json!(shop), "name"))
}

fn terms() -> [Field; 9] {
    [
        text("name").required(),
        text("category"),
        money("average_price_cents"),
        text("address").wide(),
        text("opening_hours"),
        number("latitude"),
        number("longitude"),
        choice("status", "visible hidden")
            .required()
            .hint(t("Hiding a shop pauses its sales.", "隐藏店铺会暂停其秒杀活动。")),
        lines("images").wide().hint(t("One URL on each line.", "每行一个网址。")),
    ]
}

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let mut page = Page::new(visit);
    let form = Form::dialog("new", t("New shop", "新建店铺"))
        .of(&json!({"status": "visible"}))
        .needs(Permission::ManageSales);
    page.button(page.form(form.with(terms()).creating(), move |input| async move {
        Ok(made("shops", json!(visit.sales.create_shop(&visit.actor, &visit.key, input.all()?).await?)))
    }));
    let filter =
        page.filter(Form::search([text("q"), text("category"), choice("status", "visible hidden")]))?;
    let shops = json!(visit.sales.find_shops_even_if_hidden(visit.caller(), visit.paged(filter)?).await?);
    let table = Table::paged(
        visit,
        &shops,
        t(
            "No shop fits. Make one, or bring them in under Imports.",
            "没有符合条件的店铺。可以新建店铺，或在“导入”中批量添加。",
        ),
    );
    page.add(
        table.linked("name", "shops").columns("category address opening_hours average_price_cents status"),
    );
    Ok(page)
}

pub async fn show(visit: &Visit) -> Result<Page<'_>> {
    let id = visit.id()?;
    let shop = json!(visit.sales.read_shop_even_if_hidden(visit.caller(), id).await?);
    let mut page = Page::titled(visit, string(&shop["name"]));
    page.button(audit::button(visit, format!("shops/{id}")));
    page.button(page.form(
        Form::edit("edit", &shop).needs(Permission::ManageSales).with(terms()).with_reason(),
        move |input| async move {
            visit.sales.edit_shop(&visit.actor, id, input.version(), input.edit()?).await.map(done)
        },
    ));
    page.button(sales::launch(
        &page,
        field("shop_id", Kind::Pick).among(vec![(id.to_string(), string(&shop["name"]))]),
        &shop["id"],
    ));
    let facts = Facts::of(&shop)
        .named("id status category address opening_hours average_price_cents")
        .if_set("latitude longitude")
        .named("images");
    page.add(plain_panel(t("Details", "详情"), facts));
    let found =
        json!(visit.sales.list_all_sales(visit.caller(), visit.paged(json!({"shop_id": id}))?).await?);
    page.add(plain_panel(word("page", "sales"), sales::table(visit, &found)));
    Ok(page)
}
