//! Timed work, and the nightly reconciliation among it.

use jishi_app::reconcile;
use jishi_platform::{jobs, outbox};

use super::kit::*;

fn state(job: &Value) -> Html {
    match (&job["is_running"], &job["last_error"]) {
        (Value::Bool(true), _) => status("running"),
        (_, Value::Null) => status("idle"),
        (_, error) => status("failed") + tag("p", "muted", display("", error)),
    }
}

fn run_now<'a>(page: &Page<'a>, name: String, about: &str) -> Html {
    let (visit, form) =
        (page.visit, Form::dialog(format!("run-{name}"), t("Run now", "立即运行")).about(about));
    page.form(
        form,
        move |_| async move { jobs::run_now(&visit.platform, &visit.actor, &name).await.map(done) },
    )
}

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let (mut page, jobs) = (Page::new(visit), json!(jobs::list(&visit.platform, visit.caller()).await?));
    let purpose = |job: &Value| word("job", &string(&job["name"]));
    let table = Table::new(&jobs, t("Jobs appear once a server has started.", "服务启动后将显示定时任务。"));
    let table = table
        .column("job", |job| purpose(job).into())
        .column("name", |job| tag("code", "muted", string(&job["name"])));
    let table = table
        .column("status", state)
        .columns("finished_at due_at")
        .buttons(|job, _| run_now(&page, string(&job["name"]), &purpose(job)));
    let mut blocks = Html::from(table);
    let failed = json!(outbox::list_failed(&visit.platform, visit.caller()).await?);
    if !items(&failed).is_empty() {
        blocks += failed_events(&page, &failed);
    }
    page.add(live("jobs", true, blocks));
    Ok(page)
}

fn failed_events(page: &Page, events: &Value) -> Html {
    let visit = page.visit;
    let discard = |_: &Value, id: String| {
        let form = Form::dialog(format!("discard-{id}"), t("Discard", "丢弃")).destructive().with_reason();
        let form = form.about(t(
            "It is no longer retried, and never has its effect, such as giving points.",
            "该事件将不再重试，也不会再生效（例如发放积分）。",
        ));
        page.form(form, move |input| async move {
            let id = jishi_kernel::parse_id(&id)
                .ok_or(jishi_kernel::Error::NotFound("no such failed event".into()))?;
            outbox::discard_failed(&visit.platform, &visit.actor, id, input.all()?).await.map(done)
        })
    };
    let table = Table::new(events, "")
        .column("event", |event| tag("code", "", string(&event["event_type"])))
        .columns("subject subscriber last_error attempts created_at")
        .buttons(discard);
    plain_panel(t("Events that failed and are being retried", "处理失败、正在重试的事件"), table)
}

pub async fn reconciliation(visit: &Visit) -> Result<Page<'_>> {
    let (mut page, jobs) = (Page::new(visit), json!(jobs::list(&visit.platform, visit.caller()).await?));
    let about = t(
        "Checks every counter, score, balance and stock, and repairs what it safely can.",
        "核对所有计数、完整度、余额和库存，并修复可以安全修复的差异。",
    );
    page.button(run_now(&page, reconcile::JOB.into(), about));
    let job = items(&jobs).iter().find(|job| job["name"] == reconcile::JOB).unwrap_or(&Value::Null);
    let schedule = Facts::of(job).fact("status", state(job)).named("finished_at due_at");
    let mut blocks = plain_panel(word("job", reconcile::JOB), schedule);
    blocks += match visit.last_reconciliation(visit.caller()).await? {
        None => empty(t(
            "It has not run yet. It runs each night, or you can run it now.",
            "尚未运行。每晚会自动运行，也可以立即运行。",
        )),
        Some(report) => {
            let drifts = Table::new(&report["drifts"], t("Everything adds up.", "账目全部一致。"))
                .columns("check subject detail is_repaired");
            figures(["repaired", "unrepaired"].map(|name| (label(name), display(name, &report[name]))))
                + items(&report["skipped"])
                    .iter()
                    .map(|what| notice("warn", t("Not checked: ", "未核对：").to_owned() + &string(what)))
                    .collect()
                + plain_panel(t("Differences", "差异"), drifts)
        }
    };
    page.add(live("reconciliation", true, blocks));
    Ok(page)
}
