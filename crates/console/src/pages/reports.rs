//! What members have reported, oldest first.

use jishi_posts::{QueuedReport, ReportStatus};

use super::moderation;
use super::names::Names;
use super::prelude::*;

fn reported_content(queued: &QueuedReport) -> Html {
    let mut cell = Html::default();
    if queued.report.comment_id.is_some() {
        cell += badge(Tone::Plain, t("Comment on", "评论")) + " ".into();
    }
    cell += link(&item_url("posts", queued.report.post_id), queued.title.as_str());
    cell += tag("p", "muted", queued.text.as_str());
    if queued.has_changed {
        cell += badge(Tone::Warn, t("Edited since", "举报后已修改"));
    }
    cell
}

fn reason(QueuedReport { report, .. }: &QueuedReport) -> Html {
    badge(Tone::Plain, enum_label(&report.category))
        + tag("p", "", report.note.as_deref().unwrap_or_default())
}

fn buttons(page: &Page, queued: &QueuedReport) -> Html {
    let report = &queued.report;
    if report.status != ReportStatus::Open {
        return Html::default();
    }
    let context = page.context;
    let id = report.id;
    let hide = match report.comment_id {
        Some(comment_id) => moderation::comment_button(page, id, comment_id, queued.content_status),
        None => moderation::post_button(page, id, report.post_id, queued.content_status),
    };
    let form = Form::dialog(format!("dismiss-{id}"), t("Dismiss", "驳回"))
        .needs(Permission::ModerateContent)
        .about(t(
            "Closes all open reports of it. It stays visible.",
            "将关闭对该内容的所有举报，内容保持可见。",
        ))
        .with_reason();
    let dismiss = page.form(form, move |input| async move {
        context.posts.dismiss_report(&context.actor, id, input.request()?).await.map(done)
    });
    hide + dismiss
}

pub async fn queue(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let search = Form::search([choice("status", ReportStatus::VARIANTS).required()]);
    let query = page.search(search.of(&json!({"status": ReportStatus::Open})))?;
    let reports = context.posts.list_reports(context.caller(), query).await?;
    let member_ids =
        reports.items.iter().flat_map(|queued| [queued.author_id, queued.report.reporter_id]).collect();
    let names = Names::of_members(context, member_ids).await?;
    let empty_text = t(
        "Nothing waits here. Members' reports appear as they come.",
        "没有待处理的内容。会员的举报会显示在这里。",
    );
    let table = Table::paged(&context.browser, &reports, empty_text)
        .column("reported", reported_content)
        .column("author", |queued| names.member(queued.author_id))
        .column("reason", reason)
        .column("reporter_id", |queued| names.member(queued.report.reporter_id))
        .column("report_count", |queued| queued.report_count)
        .column("created_at", |queued| queued.report.created_at)
        .buttons(|queued| buttons(&page, queued));
    page.add(table);
    Ok(page)
}
