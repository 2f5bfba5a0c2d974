//! Scheduled jobs, and the events whose subscribers failed.

use jishi_platform::jobs::{self, JobState};
use jishi_platform::outbox::{self, FailedEvent};

use super::prelude::*;

pub fn status(job: &JobState) -> Html {
    match &job.last_error {
        _ if job.is_running => Health::Running.show(),
        None => Health::Idle.show(),
        Some(error) => Health::Failed.show() + tag("p", "muted", error.show()),
    }
}

pub fn run_button(page: &Page, name: &str, about: &str) -> Html {
    let context = page.context;
    let name = name.to_owned();
    let form = Form::dialog(format!("run-{name}"), t("Run now", "立即运行")).about(about);
    page.confirmation(form, move || async move {
        jobs::run_now(&context.platform, &context.actor, &name).await.map(done)
    })
}

pub async fn list(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let jobs = jobs::list(&context.platform, context.caller()).await?;
    let mut blocks: Html =
        Table::new(&jobs, t("Jobs appear once a server has started.", "服务启动后将显示定时任务。"))
            .column("job", |job| word("job", &job.name))
            .column("name", |job| tag("code", "muted", job.name.as_str()))
            .column("status", status)
            .column("finished_at", |job| job.finished_at)
            .column("due_at", |job| job.due_at)
            .buttons(|job| run_button(&page, &job.name, &word("job", &job.name)))
            .into();
    let failed = outbox::list_failed(&context.platform, context.caller()).await?;
    if !failed.is_empty() {
        blocks += failed_events_panel(&page, &failed);
    }
    page.add(live("jobs", true, blocks));
    Ok(page)
}

fn discard_button(page: &Page, event: &FailedEvent) -> Html {
    let context = page.context;
    let id = jishi_kernel::parse_id(&event.id);
    let form = Form::dialog(format!("discard-{}", event.id), t("Discard", "丢弃"))
        .about(t(
            "It is no longer retried, and never has its effect, such as giving points.",
            "该事件将不再重试，也不会再生效（例如发放积分）。",
        ))
        .destructive()
        .with_reason();
    page.form(form, move |input| async move {
        let id = id.ok_or_else(errors::no_id)?;
        outbox::discard_failed(&context.platform, &context.actor, id, input.request()?).await.map(done)
    })
}

fn failed_events_panel(page: &Page, events: &[FailedEvent]) -> Html {
    let table = Table::new(events, "")
        .column("event", |event| tag("code", "", event.event_type.as_str()))
        .labelled_column(t("Of", "对象"), |event| &event.subject)
        .column("subscriber", |event| &event.subscriber)
        .column("last_error", |event| &event.last_error)
        .column("attempts", |event| event.attempts)
        .column("created_at", |event| event.created_at)
        .buttons(|event| discard_button(page, event));
    plain_panel(t("Events that failed and are being retried", "处理失败、正在重试的事件"), table)
}
