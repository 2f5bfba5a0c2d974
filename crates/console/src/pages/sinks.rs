//! Webhooks and brokers, and what they failed to take.

use jishi_kernel::SinkId;

use super::audit;
use super::kit::*;

pub fn state(sink: &Value) -> Html {
    if sink["status"] == "active" && integer(&sink["attempts"]) > 0 {
        status("failing")
    } else {
        status(&string(&sink["status"]))
    }
}

fn terms(is_webhook: bool) -> impl Iterator<Item = Field> {
    let types = lines("event_types").hint(t(
        "One on each line, like jishi.order.*. Left empty, all.",
        "每行一个，如 jishi.order.*。留空则为全部事件。",
    ));
    [Some(text("name").required()), is_webhook.then(|| text("url").required()), Some(types)]
        .into_iter()
        .flatten()
        .map(Field::wide)
}

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let mut page = Page::new(visit);
    let form = Form::dialog("new", t("New webhook", "新建 Webhook"))
        .with(terms(true))
        .creating()
        .even_in_maintenance();
    page.button(page.form(form, move |input| async move {
        let issued = json!(visit.sinks.create_webhook(&visit.actor, &visit.key, input.all()?).await?);
        let advice = t(
            "Deliveries are signed with this secret. It is shown only this once.",
            "推送将使用以下密钥签名，它只显示这一次。",
        );
        Ok(Outcome::Show(secret(advice, &string(&issued["secret"]))))
    }));
    let sinks = json!(visit.sinks.list(visit.caller(), visit.paged(json!({}))?).await?);
    let advice = t(
        "Add a webhook to be told of events. Brokers are set in the configuration.",
        "新建 Webhook 即可接收事件。消息队列请在配置文件中设置。",
    );
    page.add(
        Table::paged(visit, &sinks, advice)
            .linked("name", "sinks")
            .columns("kind")
            .column("status", state)
            .columns("event_types lag_events lag_seconds"),
    );
    Ok(page)
}

fn buttons<'a>(page: &Page<'a>, id: SinkId, sink: &Value) -> Html {
    let (visit, offer) = (page.visit, |form: Form| form.with_reason().even_in_maintenance());
    let edit = Form::edit("edit", sink).with(terms(sink["kind"] == "webhook")).with([choice(
        "status",
        "active paused",
    )
    .required()]);
    let since =
        time("since").hint(t("Left empty, from the oldest event kept.", "留空则从保留的最早事件开始。"));
    let replay = Form::dialog("replay", t("Replay", "重放"))
        .about(t("Its receiver gets these events again.", "接收方会再次收到这些事件。"))
        .with([since]);
    let remove = Form::dialog("remove", t("Remove", "删除")).destructive();
    let remove = remove.about(t(
        "It gets no more events, not even those that wait for it.",
        "将不再推送任何事件，包括尚未送达的。",
    ));
    page.form(offer(edit), move |input| async move {
        visit.sinks.edit(&visit.actor, id, input.version(), input.edit()?).await.map(done)
    }) + page.form(offer(replay), move |input| async move {
        visit.sinks.replay(&visit.actor, id, input.all()?).await.map(done)
    }) + page.form(offer(remove), move |input| async move {
        visit
            .sinks
            .remove(&visit.actor, id, input.all()?)
            .await
            .map(|()| Outcome::Done(Some(format!("{ROOT}/sinks"))))
    })
}

pub async fn show(visit: &Visit) -> Result<Page<'_>> {
    let id = visit.id()?;
    let sink = json!(visit.sinks.read(visit.caller(), id).await?);
    let mut page = Page::titled(visit, string(&sink["name"]));
    page.button(audit::button(visit, format!("sinks/{id}")) + buttons(&page, id, &sink));
    let facts = Facts::of(&sink)
        .fact("status", state(&sink))
        .named("kind")
        .if_set("url")
        .named("event_types lag_events lag_seconds");
    page.add(live(
        "sink",
        true,
        plain_panel(t("Details", "详情"), facts.named("attempts").if_set("last_error")),
    ));
    let failures = json!(visit.sinks.list_failures(visit.caller(), id, visit.paged(json!({}))?).await?);
    let table = Table::paged(
        visit,
        &failures,
        t(
            "None. An event that is refused for good is kept here, to be sent again.",
            "暂无。最终未能送达的事件会保留在这里，以便重新发送。",
        ),
    );
    let table = table
        .column("event", |failure| tag("code", "", string(&failure["event"]["type"])))
        .columns("last_error attempts created_at expires_at");
    let table = table.buttons(|_, failure_id| {
        page.form(
            Form::dialog(format!("resend-{failure_id}"), t("Send again", "重新发送")).even_in_maintenance(),
            move |_| async move {
                let outcome = json!(visit.sinks.resend(&visit.actor, id, id_from(&failure_id)?).await?);
                Ok(outcome["error"].as_str().map_or(done(()), |error| Outcome::Show(notice("bad", error))))
            },
        )
    });
    page.add(plain_panel(t("Failed deliveries", "推送失败的事件"), table));
    Ok(page)
}
