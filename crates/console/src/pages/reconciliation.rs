//! The nightly reconciliation, and what its last run found.

use jishi_app::reconcile::{JOB, Report};

use super::jobs;
use super::prelude::*;

pub async fn show(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let all_jobs = jishi_platform::jobs::list(&context.platform, context.caller()).await?;
    let about = t(
        "Checks every counter, score, balance and stock, and repairs what it safely can.",
        "核对所有计数、完整度、余额和库存，并修复可以安全修复的差异。",
    );
    page.button(jobs::run_button(&page, JOB, about));
    let job = all_jobs.iter().find(|job| job.name == JOB);
    let schedule = Details::default()
        .row("status", job.map_or_else(|| Health::Idle.show(), jobs::status))
        .row("finished_at", job.and_then(|job| job.finished_at))
        .row("due_at", job.map(|job| job.due_at));
    let mut blocks = plain_panel(word("job", JOB), schedule);
    blocks += match context.last_reconciliation_report(context.caller()).await? {
        Some(report) => findings(&report),
        None => empty(t(
            "It has not run yet. It runs each night, or you can run it now.",
            "尚未运行。每晚会自动运行，也可以立即运行。",
        )),
    };
    page.add(live("reconciliation", true, blocks));
    Ok(page)
}

fn findings(report: &Report) -> Html {
    let mut blocks = figures([
        (label("repaired"), report.repaired.show()),
        (label("unrepaired"), report.unrepaired.show()),
    ]);
    for skipped in &report.skipped {
        blocks += notice(
            Tone::Warn,
            Html::from(t("Not checked: ", "未核对：")) + skipped.text(current_language()).into(),
        );
    }
    let discrepancies = Table::new(&report.discrepancies, t("Everything adds up.", "账目全部一致。"))
        .column("check", |discrepancy| &discrepancy.check)
        .labelled_column(t("Of", "对象"), |discrepancy| &discrepancy.subject)
        .column("detail", |discrepancy| &discrepancy.detail)
        .column("is_repaired", |discrepancy| discrepancy.is_repaired);
    blocks + plain_panel(t("Differences", "差异"), discrepancies)
}
