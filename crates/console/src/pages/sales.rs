//! Flash sales, and how they sell.

use std::time::Duration;

use jishi_kernel::{ShopId, Timestamp};
use jishi_sales::{SaleStatus, SaleView};
use jishi_server::reply::Reply;
use jishi_transfer::export::{self, Format};

use super::names::Names;
use super::prelude::*;
use super::{audit, orders, shop_lookup};

const MINUTE_SECONDS: u32 = 60;
const DAY_SECONDS: u32 = 24 * 3600;
const HOUR_MS: i64 = 3_600_000;
const CHART_STEPS: i64 = 60;
const MIN_CHART_SPAN_MS: i64 = 60_000;

show_as_status!(SaleStatus);

fn sold(sale: &SaleView) -> i64 {
    sale.terms.stock - sale.remaining
}

fn inputs() -> Vec<Field> {
    vec![
        text("title").required().wide(),
        money("price_cents").required(),
        number("stock").required().hint(t("In all, with what is sold.", "总量，含已售出。")),
        scaled("pay_within_seconds", MINUTE_SECONDS, t("minutes", "分钟")),
        time("starts_at").required(),
        time("ends_at").required(),
        scaled("voucher_valid_seconds", DAY_SECONDS, t("days", "天")),
        time("voucher_valid_from").hint(t("Left empty, from the payment.", "留空则自支付时起。")),
        number("max_unpaid_per_member").hint(t(
            "After so many cancelled or expired orders, a member cannot order again.",
            "取消或超时未支付的订单达到此数后，该会员不能再下单。",
        )),
        flag("queued").wide().hint(t(
            "Only for the largest bursts. Buyers get a provisional answer first.",
            "仅用于极大的瞬时流量，买家会先得到“排队中”的结果。",
        )),
    ]
}

pub fn launch_button(page: &Page, shop_picker: Field, shop_id: Option<ShopId>) -> Html {
    let context = page.context;
    let now = context.platform.clock.now();
    let defaults = json!({
        "shop_id": shop_id,
        "starts_at": now,
        "ends_at": now + Duration::from_secs(DAY_SECONDS.into()),
        "pay_within_seconds": 15 * MINUTE_SECONDS,
        "voucher_valid_seconds": 30 * DAY_SECONDS,
        "max_unpaid_per_member": 3,
    });
    let form = Form::dialog("launch", t("Launch a sale", "发起秒杀"))
        .of(&defaults)
        .needs(Permission::ManageSales)
        .primary()
        .with([shop_picker.required().wide()])
        .with(inputs())
        .submitting(t("Launch", "发布"));
    page.form(form, move |input| async move {
        let sale = context.sales.create_sale(&context.actor, &context.idempotency, input.request()?).await?;
        Ok(created("sales", sale.terms.id))
    })
}

pub fn table<'a>(context: &Context, sales: &'a ListPage<SaleView>) -> Table<'a, SaleView> {
    let empty_text = t(
        "No sale fits. An operator can launch one for any shop.",
        "没有符合条件的秒杀活动。运营人员可以为店铺发起秒杀。",
    );
    Table::paged(&context.browser, sales, empty_text)
        .column("title", |sale| item_link("sales", sale.terms.id, &sale.terms.title))
        .column("status", |sale| sale.status)
        .column("price_cents", |sale| sale.terms.price_cents)
        .column("sold", |sale| progress_of(sold(sale), sale.terms.stock))
        .column("starts_at", |sale| sale.terms.starts_at)
        .column("ends_at", |sale| sale.terms.ends_at)
}

pub async fn list(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    if context.may(Permission::ManageSales) {
        let shop_picker = shop_lookup::picker(context).await?;
        page.button(launch_button(&page, shop_picker, None));
    }
    let query = page.search(Form::search([choice("status", SaleStatus::VARIANTS)]))?;
    let sales = context.sales.list_all_sales(context.caller(), query).await?;
    page.add(table(context, &sales));
    Ok(page)
}

/// The chart runs from the start of the sale to now, or to the last order once nothing more can sell.
fn sell_through_chart(sale: &SaleView, sold_by_time: &[(Timestamp, i64)], now: Timestamp) -> Html {
    let Some(&(last_order_at, _)) = sold_by_time.last() else {
        return empty(t("The chart begins with the first order.", "有订单后将显示销售曲线。"));
    };
    let is_selling = sale.status == SaleStatus::Running && sale.remaining != 0;
    let end_ms = if is_selling { now.max(last_order_at) } else { last_order_at }.as_millis();
    let span_ms = (end_ms - sale.terms.starts_at.as_millis()).max(MIN_CHART_SPAN_MS);
    let time_of = |step| Timestamp::from_millis(end_ms - span_ms + span_ms * step / CHART_STEPS);
    let times = Vec::from_iter((0..=CHART_STEPS).map(time_of));
    let format = if span_ms < HOUR_MS { "%T" } else { "%m-%d %R" };
    let sold_by =
        |time: &Timestamp| sold_by_time.iter().rfind(|(at, _)| at <= time).map_or(0, |(_, sold)| *sold);
    Chart::lines(times.iter().map(|time| local_time(*time, format)))
        .counts(&label("sold"), times.iter().map(sold_by))
        .counts(&label("stock"), times.iter().map(|_| sale.terms.stock))
        .into()
}

fn edit_buttons(page: &Page, sale: &SaleView) -> Html {
    let context = page.context;
    let id = sale.terms.id;
    let is_paused = sale.terms.paused;
    let edit_form = Form::edit("edit", sale).with(inputs()).needs(Permission::ManageSales).with_reason();
    let edit = page.form(edit_form, move |input| async move {
        context.sales.edit_sale(&context.actor, id, input.version(), input.edit()?).await.map(done)
    });
    let pause_form = if is_paused {
        Form::dialog("resume", t("Resume", "恢复"))
    } else {
        Form::dialog("pause", t("Pause", "暂停"))
            .about(t("No one can order until it is resumed.", "恢复前任何人都无法下单。"))
            .destructive()
    };
    let pause = page.form(pause_form.needs(Permission::ManageSales).with_reason(), move |input| async move {
        let edit = input.edit_with(json!({"paused": !is_paused}))?;
        context.sales.edit_sale(&context.actor, id, input.version(), edit).await.map(done)
    });
    edit + pause
}

/// Such as `1.5 minutes`.
fn duration(seconds: i64, unit_seconds: u32, unit_name: &str) -> String {
    let in_units = seconds as f64 / f64::from(unit_seconds);
    format!("{} {unit_name}", (in_units * 100.0).round() / 100.0)
}

pub async fn show(context: &Context) -> Result<Page<'_>> {
    let id = context.path_id()?;
    let sale = context.sales.read_sale_exactly(context.caller(), id).await?;
    let terms = &sale.terms;
    let mut page = Page::titled(context, &terms.title);
    page.button(audit::button(context, &format!("sales/{id}")));
    page.button(edit_buttons(&page, &sale));
    if context.is_handling_form() {
        return Ok(page);
    }

    let mut blocks = figures([
        (label("status"), sale.status.show()),
        (label("sold"), sold(&sale).show()),
        (label("remaining"), sale.remaining.show()),
        (label("sold_share"), format!("{}%", 100 * sold(&sale) / terms.stock.max(1)).into()),
    ]);
    let sold_by_time = context.sales.sell_through(context.caller(), id).await?;
    let chart = sell_through_chart(&sale, &sold_by_time, context.platform.clock.now());
    let details = Details::default()
        .row("shop_id", shop_lookup::link(context, terms.shop_id).await?)
        .row("id", id.to_string())
        .row("price_cents", terms.price_cents)
        .row("starts_at", terms.starts_at)
        .row("ends_at", terms.ends_at)
        .row("pay_within_seconds", duration(terms.pay_within_seconds, MINUTE_SECONDS, t("minutes", "分钟")))
        .row("voucher_valid_seconds", duration(terms.voucher_valid_seconds, DAY_SECONDS, t("days", "天")))
        .row_if_set("voucher_valid_from", terms.voucher_valid_from)
        .row("max_unpaid_per_member", terms.max_unpaid_per_member)
        .row("queued", terms.queued);
    blocks += columns([
        plain_panel(t("Sell-through", "销售曲线"), chart),
        plain_panel(t("Terms", "活动规则"), details),
    ]);

    let latest = context.sales.list_latest_orders(context.caller(), Some(id), context.page_query()?).await?;
    let buyers =
        Names::of_members(context, latest.items.iter().map(|order| order.member_id).collect()).await?;
    let table = Table::paged(&context.browser, &latest, t("No orders yet.", "暂无订单。"));
    let export = link_button(&format!("{ROOT}/sales/{id}/orders.csv"), t("Export as CSV", "导出 CSV"));
    blocks += panel(word("page", "orders"), export, orders::table(table, Some(&buyers)));
    page.add(live("sale", sale.status != SaleStatus::Ended, blocks));
    Ok(page)
}

pub async fn export(context: &Context) -> Result<Page<'_>> {
    let id = context.path_id()?;
    context.sales.require_reader_of_orders(context.caller(), id).await?;
    let rows = export::orders(context.platform.db.clone(), Some(id), None, Format::Csv);
    Ok(Page::raw(context, Reply::attachment(&format!("orders-{id}.csv"), "text/csv; charset=utf-8", rows)))
}
