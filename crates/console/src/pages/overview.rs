//! How the community and the server are doing.

use axum::response::Redirect;
use jishi_app::activity::Totals;

use super::kit::*;
use super::sinks;
use crate::traffic::Sample;

const DAYS: usize = 14;

pub async fn show(visit: &Visit) -> Result<Page<'_>> {
    if visit.caller().shop().is_some() {
        return Ok(Page::other(visit, Redirect::to("/console/redeem")));
    }
    let days = visit.activity(visit.caller(), DAYS).await?;
    let distribution = json!(visit.profiles.distribution(visit.caller()).await?);
    let today = days[DAYS - 1].1;
    let mut blocks = figures([
        (t("Members", "会员").into(), grouped(integer(&distribution["members"])).into()),
        (t("Orders today", "今日订单").into(), grouped(today.orders_placed).into()),
        (t("Paid today", "今日支付金额").into(), yuan(today.paid_cents).into()),
        (t("Points issued today", "今日发放积分").into(), grouped(today.points_issued).into()),
        (t("Points spent today", "今日消耗积分").into(), grouped(today.points_spent).into()),
    ]);
    let by_day = || Chart::bars(days.iter().map(|(day, _)| day.strftime("%m-%d").to_string()));
    let each = |total: fn(&Totals) -> i64| days.iter().map(move |(_, totals)| total(totals));
    let orders = by_day()
        .counts(t("Placed", "下单"), each(|day| day.orders_placed))
        .counts(t("Paid", "支付"), each(|day| day.orders_paid));
    let points = by_day()
        .counts(t("Issued", "发放"), each(|day| day.points_issued))
        .counts(t("Spent", "消耗"), each(|day| day.points_spent));
    blocks += columns([
        plain_panel(t("Orders", "订单"), orders),
        plain_panel(t("Points", "积分"), points),
        plain_panel(t("Completeness of profiles", "资料完整度分布"), completeness(&distribution)),
    ]);
    if visit.may(Permission::ReadMetrics) {
        blocks += traffic(&visit.traffic.samples());
        blocks += dependencies(visit).await?;
    }
    let mut page = Page::new(visit);
    page.add(live("overview", true, blocks));
    Ok(page)
}

fn completeness(distribution: &Value) -> Chart {
    let mut tenths = [0; 11];
    for score in items(&distribution["scores"]) {
        tenths[integer(&score["completeness"]).clamp(0, 100) as usize / 10] += integer(&score["members"]);
    }
    let labels = (0..10).map(|tenth| format!("{}–{}%", tenth * 10, tenth * 10 + 9)).chain(["100%".into()]);
    Chart::bars(labels).counts(t("Members", "会员数"), tenths)
}

fn traffic(samples: &[Sample]) -> Html {
    let over_time = || Chart::lines(samples.iter().map(|sample| clock(sample.at, "%T")));
    let each = |figure: fn(&Sample) -> Option<f64>| samples.iter().map(figure);
    let rates = over_time()
        .series(t("All", "全部"), each(|sample| Some(sample.requests_per_second)))
        .series(t("Failed (5xx)", "失败（5xx）"), each(|sample| Some(sample.failures_per_second)));
    let latency = over_time()
        .series(t("Mean", "平均"), each(|sample| sample.mean_ms))
        .series(t("99% within", "99% 不超过"), each(|sample| sample.p99_bound_ms));
    let hits = over_time().series(
        t("Reads that spared the database", "未访问数据库的读取"),
        each(|sample| sample.cache_hit_percent),
    );
    let charts = [
        (t("Requests a second, this instance", "每秒请求数（本实例）"), rates),
        (t("Latency in ms", "延迟（毫秒）"), latency),
        (t("Cache hits", "缓存命中率"), hits.unit("%").reaching(100.0)),
    ];
    let waiting = || empty(t("The first figures come five seconds after the start.", "启动五秒后开始显示。"));
    columns(
        charts.map(|(title, chart)| {
            plain_panel(title, if samples.is_empty() { waiting() } else { chart.into() })
        }),
    )
}

async fn dependencies(visit: &Visit) -> Result<Html> {
    let (db, redis) = (&visit.platform.db, &visit.platform.redis);
    let redis = match (redis.servers(), redis.link()) {
        (None, _) => {
            json!({"status": "unused", "detail": t("Not needed on one machine", "单机部署无需 Redis")})
        }
        (_, None) => {
            json!({"status": "down", "detail": t("The database serves alone meanwhile", "暂由数据库直接提供服务")})
        }
        _ => json!({"status": "up"}),
    };
    let database = json!({"status": if db.ping().await.is_ok() { "up" } else { "down" }, "detail": if db.is_embedded() { "SQLite" } else { "MySQL" }});
    let row =
        |state: &Value| status(&string(&state["status"])) + " ".into() + muted(string(&state["detail"]));
    let facts = Facts::of(&Value::Null)
        .labelled(t("Database", "数据库").into(), row(&database))
        .labelled("Redis".into(), row(&redis));
    let mut panels = vec![plain_panel(t("Storage", "存储"), facts)];
    if visit.may(Permission::ManageSystem) {
        let found = json!(visit.sinks.list(visit.caller(), visit.paged(json!({}))?).await?);
        let table = Table::new(
            &found["items"],
            t("None yet. Add a webhook under Settings.", "暂无。可在“设置”中添加 Webhook。"),
        );
        panels.push(plain_panel(
            word("page", "sinks"),
            table.linked("name", "sinks").column("status", sinks::state).columns("lag_events"),
        ));
    }
    Ok(columns(panels))
}
