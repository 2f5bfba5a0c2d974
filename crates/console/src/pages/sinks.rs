//! Webhooks and brokers, and the events that could not be delivered to them.

use jishi_kernel::{FailureId, SinkId};
use jishi_sinks::{Kind as SinkKind, SinkView, Status as SinkStatus};

use super::audit;
use super::prelude::*;

show_as_label!(SinkKind);
show_as_status!(SinkStatus);

pub fn name_link(view: &SinkView) -> Html {
    item_link("sinks", view.sink.id, &view.sink.name)
}

pub fn status(SinkView { sink, .. }: &SinkView) -> Html {
    if sink.status == SinkStatus::Active && sink.attempts > 0 {
        Health::Failing.show()
    } else {
        sink.status.show()
    }
}

fn inputs(kind: SinkKind) -> Vec<Field> {
    let mut inputs = vec![text("name").required().wide()];
    if kind == SinkKind::Webhook {
        inputs.push(text("url").required().wide());
    }
    inputs.push(lines("event_types").wide().hint(t(
        "One on each line, like jishi.order.*. Left empty, all.",
        "每行一个，如 jishi.order.*。留空则为全部事件。",
    )));
    inputs
}

pub async fn list(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let form = Form::dialog("new", t("New webhook", "新建 Webhook"))
        .with(inputs(SinkKind::Webhook))
        .creating()
        .even_in_maintenance();
    page.button(page.form(form, move |input| async move {
        let issued =
            context.sinks.create_webhook(&context.actor, &context.idempotency, input.request()?).await?;
        let advice = t(
            "Deliveries are signed with this secret. It is shown only this once.",
            "推送将使用以下密钥签名，它只显示这一次。",
        );
        Ok(Outcome::Show(secret(advice, &issued.secret)))
    }));
    let sinks = context.sinks.list(context.caller(), context.page_query()?).await?;
    let empty_text = t(
        "Add a webhook to be told of events. Brokers are set in the configuration.",
        "新建 Webhook 即可接收事件。消息队列请在配置文件中设置。",
    );
    let table = Table::paged(&context.browser, &sinks, empty_text)
        .column("name", name_link)
        .column("kind", |view| view.sink.kind)
        .column("status", status)
        .column("event_types", |view| &view.sink.event_types)
        .column("lag_events", |view| view.lag_events)
        .column("lag_seconds", |view| view.lag_seconds);
    page.add(table);
    Ok(page)
}

fn buttons(page: &Page, view: &SinkView) -> Html {
    let context = page.context;
    let id = view.sink.id;
    let complete = |form: Form| form.with_reason().even_in_maintenance();

    let form =
        Form::edit("edit", view)
            .with(inputs(view.sink.kind))
            .with([choice("status", SinkStatus::VARIANTS).required()]);
    let edit = page.form(complete(form), move |input| async move {
        context.sinks.edit(&context.actor, id, input.version(), input.edit()?).await.map(done)
    });

    let form = Form::dialog("replay", t("Replay", "重放"))
        .about(t("Its receiver gets these events again.", "接收方会再次收到这些事件。"))
        .with([
            time("since").hint(t("Left empty, from the oldest event kept.", "留空则从保留的最早事件开始。"))
        ]);
    let replay = page.form(complete(form), move |input| async move {
        context.sinks.replay(&context.actor, id, input.request()?).await.map(done)
    });

    let form = Form::dialog("remove", t("Remove", "删除")).destructive().about(t(
        "It gets no more events, not even those that wait for it.",
        "将不再推送任何事件，包括尚未送达的。",
    ));
    let remove = page.form(complete(form), move |input| async move {
        context.sinks.remove(&context.actor, id, input.request()?).await?;
        Ok(Outcome::Done(Some(format!("{ROOT}/sinks"))))
    });
    edit + replay + remove
}

fn resend_button(page: &Page, id: SinkId, failure_id: FailureId) -> Html {
    let context = page.context;
    let form =
        Form::dialog(format!("resend-{failure_id}"), t("Send again", "重新发送")).even_in_maintenance();
    page.confirmation(form, move || async move {
        Ok(match context.sinks.resend(&context.actor, id, failure_id).await?.error {
            Some(error) => Outcome::Show(notice(Tone::Bad, error)),
            None => Outcome::Done(None),
        })
    })
}

pub async fn show(context: &Context) -> Result<Page<'_>> {
    let id = context.path_id()?;
    let view = context.sinks.read(context.caller(), id).await?;
    let sink = &view.sink;
    let mut page = Page::titled(context, &sink.name);
    page.button(audit::button(context, &format!("sinks/{id}")) + buttons(&page, &view));
    let details = Details::default()
        .row("status", status(&view))
        .row("kind", sink.kind)
        .row_if_set("url", sink.url.as_ref())
        .row("event_types", &sink.event_types)
        .row("lag_events", view.lag_events)
        .row("lag_seconds", view.lag_seconds)
        .row("attempts", sink.attempts)
        .row_if_set("last_error", sink.last_error.as_ref());
    page.add(live("sink", true, plain_panel(t("Details", "详情"), details)));
    let failures = context.sinks.list_failures(context.caller(), id, context.page_query()?).await?;
    let empty_text = t(
        "None. An event that is refused for good is kept here, to be sent again.",
        "暂无。最终未能送达的事件会保留在这里，以便重新发送。",
    );
    let table = Table::paged(&context.browser, &failures, empty_text)
        // The event is kept as the JSON that was sent, a CloudEvent.
        .column("event", |failure| tag("code", "", json_text(&failure.event["type"])))
        .column("last_error", |failure| &failure.last_error)
        .column("attempts", |failure| failure.attempts)
        .column("created_at", |failure| failure.created_at)
        .column("expires_at", |failure| failure.expires_at)
        .buttons(|failure| resend_button(&page, id, failure.id));
    page.add(plain_panel(t("Failed deliveries", "推送失败的事件"), table));
    Ok(page)
}
