//! What members have reported, oldest first.

use super::kit::*;
use super::{comments, posts};

pub async fn queue(visit: &Visit) -> Result<Page<'_>> {
    let mut page = Page::new(visit);
    let filter = page.filter(
        Form::search([choice("status", "open upheld dismissed moot").required()])
            .of(&json!({"status": "open"})),
    )?;
    let reports = json!(visit.posts.list_reports(visit.caller(), visit.paged(filter)?).await?);
    let names = Names::of(visit, items(&reports["items"]), &["author_id", "reporter_id"]).await?;
    let reported = |report: &Value| {
        let kind = if report["comment_id"].is_null() {
            Html::default()
        } else {
            badge("", t("Comment on", "评论")) + " ".into()
        };
        let edited = if report["has_changed"] == true {
            badge("warn", t("Edited since", "举报后已修改"))
        } else {
            Html::default()
        };
        let title = link(&format!("{ROOT}/posts/{}", string(&report["post_id"])), string(&report["title"]));
        kind + title + tag("p", "muted", string(&report["text"])) + edited
    };
    let table = Table::paged(
        visit,
        &reports,
        t(
            "Nothing waits here. Members' reports appear as they come.",
            "没有待处理的内容。会员的举报会显示在这里。",
        ),
    )
    .column("reported", reported)
    .column("author", |report| names.show(&report["author_id"]))
    .column("reason", |report| {
        badge("", word("value", &string(&report["category"]))) + tag("p", "", string(&report["note"]))
    })
    .column("reporter_id", |report| names.show(&report["reporter_id"]))
    .columns("report_count created_at");
    page.add(table.buttons(|report, id| {
        if report["status"] != "open" {
            return Html::default();
        }
        let hide = match report["comment_id"].as_str() {
            Some(comment_id) => {
                comments::switch_button(&page, &id, comment_id.into(), &report["content_status"])
            }
            None => posts::switch_button(&page, &id, string(&report["post_id"]), &report["content_status"]),
        };
        let form = Form::dialog(format!("dismiss-{id}"), t("Dismiss", "驳回"))
            .needs(Permission::ModerateContent)
            .with_reason();
        hide + page.form(
            form.about(t(
                "Closes all open reports of it. It stays visible.",
                "将关闭对该内容的所有举报，内容保持可见。",
            )),
            move |input| async move {
                visit.posts.dismiss_report(&visit.actor, id_from(&id)?, input.all()?).await.map(done)
            },
        )
    }));
    Ok(page)
}
