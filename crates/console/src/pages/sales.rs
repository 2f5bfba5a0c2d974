//! Flash sales, and how they sell.

use std::time::Duration;

use jishi_kernel::Timestamp;
use jishi_server::reply::Reply;
use jishi_transfer::export::{self, Format};

use super::kit::*;
use super::{audit, orders, shops};

const DAY_SECONDS: u32 = 24 * 3600;
const MOMENTS: i64 = 60;
const SHORTEST_CHART_MS: i64 = 60_000;

fn sold(sale: &Value) -> i64 {
    integer(&sale["stock"]) - integer(&sale["remaining"])
}

fn terms() -> [Field; 10] {
    [
        text("title").required().wide(),
        money("price_cents").required(),
        number("stock").required().hint(t("In all, with what is sold.", "总量，含已售出。")),
        scaled("pay_within_seconds", 60, t("minutes", "分钟")),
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

pub fn launch<'a>(page: &Page<'a>, shop: Field, shop_id: &Value) -> Html {
    let (visit, now) = (page.visit, page.visit.platform.clock.now());
    let first = json!({
        "shop_id": shop_id, "starts_at": now, "ends_at": now + Duration::from_secs(DAY_SECONDS.into()),
        "pay_within_seconds": 900, "voucher_valid_seconds": 30 * DAY_SECONDS, "max_unpaid_per_member": 3,
    });
    let form = Form::dialog("launch", t("Launch a sale", "发起秒杀"))
        .of(&first)
        .needs(Permission::ManageSales)
        .primary();
    page.form(
        form.with([shop.required().wide()]).with(terms()).submitting(t("Launch", "发布")),
        move |input| async move {
            Ok(made("sales", json!(visit.sales.create_sale(&visit.actor, &visit.key, input.all()?).await?)))
        },
    )
}

pub fn table<'a>(visit: &Visit, sales: &'a Value) -> Table<'a> {
    let selling = |sale: &Value| {
        let stock = integer(&sale["stock"]);
        progress(sold(sale), stock) + format!("{} / {}", grouped(sold(sale)), grouped(stock)).into()
    };
    let table = Table::paged(
        visit,
        sales,
        t(
            "No sale fits. An operator can launch one for any shop.",
            "没有符合条件的秒杀活动。运营人员可以为店铺发起秒杀。",
        ),
    );
    table
        .linked("title", "sales")
        .columns("status price_cents")
        .column("sold", selling)
        .columns("starts_at ends_at")
}

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let mut page = Page::new(visit);
    if visit.may(Permission::ManageSales) {
        page.button(launch(&page, shops::pick(visit).await?, &Value::Null));
    }
    let filter = page.filter(Form::search([choice("status", "upcoming running paused ended")]))?;
    page.add(table(visit, &json!(visit.sales.list_all_sales(visit.caller(), visit.paged(filter)?).await?)));
    Ok(page)
}

/// From the start to now, or to the last order once nothing more can sell.
fn sell_through(sale: &Value, steps: &[(Timestamp, i64)], now: Timestamp) -> Html {
    let (Ok(start), Some((last, _))) = (string(&sale["starts_at"]).parse::<Timestamp>(), steps.last()) else {
        return empty(t("The chart begins with the first order.", "有订单后将显示销售曲线。"));
    };
    let end = if sale["status"] == "running" && sale["remaining"] != 0 { now.max(*last) } else { *last };
    let span = (end.as_millis() - start.as_millis()).max(0);
    let from = end.as_millis() - span.max(SHORTEST_CHART_MS);
    let moments = Vec::from_iter(
        (0..=MOMENTS).map(|step| Timestamp::from_millis(from + (end.as_millis() - from) * step / MOMENTS)),
    );
    let format = if span < 3_600_000 { "%T" } else { "%m-%d %R" };
    let by = |moment: &Timestamp| steps.iter().rfind(|(at, _)| at <= moment).map_or(0, |(_, sold)| *sold);
    let chart = Chart::lines(moments.iter().map(|moment| clock(*moment, format)))
        .counts(&label("sold"), moments.iter().map(by));
    chart.counts(&label("stock"), moments.iter().map(|_| integer(&sale["stock"]))).into()
}

pub async fn show(visit: &Visit) -> Result<Page<'_>> {
    let (id, caller) = (visit.id()?, visit.caller());
    let sale = json!(visit.sales.read_sale_exactly(caller, id).await?);
    let mut page = Page::titled(visit, string(&sale["title"]));
    page.button(audit::button(visit, format!("sales/{id}")));
    let is_paused = sale["paused"] == true;
    let switch = match is_paused {
        true => Form::dialog("resume", t("Resume", "恢复")),
        false => Form::dialog("pause", t("Pause", "暂停"))
            .about(t("No one can order until it is resumed.", "恢复前任何人都无法下单。"))
            .destructive(),
    };
    for (form, fixed) in
        [(Form::edit("edit", &sale).with(terms()), None), (switch, Some(json!({"paused": !is_paused})))]
    {
        page.button(page.form(form.needs(Permission::ManageSales).with_reason(), move |input| async move {
            let edit = input.edit_of(fixed.unwrap_or_else(|| input.changes.clone()))?;
            visit.sales.edit_sale(&visit.actor, id, input.version(), edit).await.map(done)
        }));
    }

    if visit.is_unseen() {
        return Ok(page);
    }

    let figure = |name: &str| (label(name), display(name, &sale[name]));
    let share = format!("{}%", 100 * sold(&sale) / integer(&sale["stock"]).max(1));
    let mut blocks = figures([
        figure("status"),
        (label("sold"), grouped(sold(&sale)).into()),
        figure("remaining"),
        (label("sold_share"), share.into()),
    ]);
    let chart = sell_through(&sale, &visit.sales.sell_through(caller, id).await?, visit.platform.clock.now());
    let span = |name, unit: i64, word| {
        format!("{} {word}", (integer(&sale[name]) as f64 / unit as f64 * 100.0).round() / 100.0)
    };
    let facts = Facts::of(&sale)
        .fact("shop_id", shops::named(visit, &sale["shop_id"]).await?)
        .named("id price_cents starts_at ends_at");
    let facts = facts
        .fact("pay_within_seconds", span("pay_within_seconds", 60, t("minutes", "分钟")))
        .fact("voucher_valid_seconds", span("voucher_valid_seconds", DAY_SECONDS.into(), t("days", "天")));
    blocks += columns([
        plain_panel(t("Sell-through", "销售曲线"), chart),
        plain_panel(
            t("Terms", "活动规则"),
            facts.if_set("voucher_valid_from").named("max_unpaid_per_member queued"),
        ),
    ]);
    let latest = json!(visit.sales.list_latest_orders(caller, Some(id), visit.paged(json!({}))?).await?);
    let names = Names::of(visit, items(&latest["items"]), &["member_id"]).await?;
    let export = link_button(&format!("{ROOT}/sales/{id}/orders.csv"), t("Export as CSV", "导出 CSV"));
    blocks += panel(
        word("page", "orders"),
        export,
        orders::table(Table::paged(visit, &latest, t("No orders yet.", "暂无订单。")), Some(&names)),
    );
    page.add(live("sale", sale["status"] != "ended", blocks));
    Ok(page)
}

pub async fn export(visit: &Visit) -> Result<Page<'_>> {
    let id = visit.id()?;
    visit.sales.require_reader_of_orders(visit.caller(), id).await?;
    let rows = export::orders(visit.platform.db.clone(), Some(id), None, Format::Csv);
    Ok(Page::other(visit, Reply::attachment(&format!("orders-{id}.csv"), "text/csv; charset=utf-8", rows)))
}
