//! Shops.

use jishi_sales::ShopStatus;

use super::prelude::*;
use super::{audit, sales, shop_lookup};

show_as_status!(ShopStatus);

fn inputs() -> Vec<Field> {
    vec![
        text("name").required(),
        text("category"),
        money("average_price_cents"),
        text("address").wide(),
        text("opening_hours"),
        number("latitude"),
        number("longitude"),
        choice("status", ShopStatus::VARIANTS)
            .required()
            .hint(t("Hiding a shop pauses its sales.", "隐藏店铺会暂停其秒杀活动。")),
        lines("images").wide().hint(t("One URL on each line.", "每行一个网址。")),
    ]
}

pub async fn list(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let form = Form::dialog("new", t("New shop", "新建店铺"))
        .of(&json!({"status": ShopStatus::Visible}))
        .needs(Permission::ManageSales)
        .with(inputs())
        .creating();
    page.button(page.form(form, move |input| async move {
        let shop = context.sales.create_shop(&context.actor, &context.idempotency, input.request()?).await?;
        Ok(created("shops", shop.id))
    }));
    let query =
        page.search(Form::search([text("q"), text("category"), choice("status", ShopStatus::VARIANTS)]))?;
    let shops = context.sales.find_shops_even_if_hidden(context.caller(), query).await?;
    let empty_text = t(
        "No shop fits. Make one, or bring them in under Imports.",
        "没有符合条件的店铺。可以新建店铺，或在“导入”中批量添加。",
    );
    let table = Table::paged(&context.browser, &shops, empty_text)
        .column("name", |found| item_link("shops", found.shop.id, &found.shop.details.name))
        .column("category", |found| &found.shop.details.category)
        .column("address", |found| &found.shop.details.address)
        .column("opening_hours", |found| &found.shop.details.opening_hours)
        .column("average_price_cents", |found| found.shop.details.average_price_cents)
        .column("status", |found| found.shop.details.status);
    page.add(table);
    Ok(page)
}

pub async fn show(context: &Context) -> Result<Page<'_>> {
    let id = context.path_id()?;
    let shop = context.sales.read_shop_even_if_hidden(context.caller(), id).await?;
    let mut page = Page::titled(context, &shop.details.name);
    page.button(audit::button(context, &format!("shops/{id}")));
    let form = Form::edit("edit", &shop).needs(Permission::ManageSales).with(inputs()).with_reason();
    page.button(page.form(form, move |input| async move {
        context.sales.edit_shop(&context.actor, id, input.version(), input.edit()?).await.map(done)
    }));
    page.button(sales::launch_button(&page, shop_lookup::picker_of([&shop]), Some(id)));
    let details = Details::default()
        .row("id", id.to_string())
        .row("status", shop.details.status)
        .row("category", &shop.details.category)
        .row("address", &shop.details.address)
        .row("opening_hours", &shop.details.opening_hours)
        .row("average_price_cents", shop.details.average_price_cents)
        .row_if_set("latitude", shop.details.latitude.map(Decimal))
        .row_if_set("longitude", shop.details.longitude.map(Decimal))
        .row("images", &shop.details.images);
    page.add(plain_panel(t("Details", "详情"), details));
    let query = context.page_query_with(json!({"shop_id": id}))?;
    let its_sales = context.sales.list_all_sales(context.caller(), query).await?;
    page.add(plain_panel(word("page", "sales"), sales::table(context, &its_sales)));
    Ok(page)
}
