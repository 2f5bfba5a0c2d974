//! The operators' queue of reports.

use jishi_kernel::input::{Field, Problems, Reason, Request};
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, Id, MemberId, Permission, ReportId, Result};
use jishi_platform::audit::Audit;
use jishi_platform::db::{Columns, retrying};

use super::model::{QueuedReport, Report, ReportStatus};
use super::store::{self, ReportRow};
use crate::join::select_qualified;
use crate::post::store::PostRow;
use crate::status::ContentStatus;
use crate::{Posts, errors};

#[derive(Debug, Default, Request)]
#[request(query)]
pub struct ReportQuery {
    #[request(default = ReportStatus::Open)]
    status: Field<ReportStatus>,
    #[request(flatten)]
    page: PageQuery,
}

#[derive(Columns)]
struct QueuedReportRow {
    #[column(flatten)]
    report: ReportRow,
    author_id: MemberId,
    post_title: String,
    excerpt: String,
    has_changed: bool,
    content_status: ContentStatus,
    report_count: i64,
}

impl From<QueuedReportRow> for QueuedReport {
    fn from(row: QueuedReportRow) -> Self {
        Self {
            report: row.report.into(),
            author_id: row.author_id,
            title: row.post_title,
            text: row.excerpt,
            has_changed: row.has_changed,
            content_status: row.content_status,
            report_count: row.report_count,
        }
    }
}

impl Posts {
    /// Lists the oldest first.
    pub async fn list_reports(&self, caller: &Caller, query: ReportQuery) -> Result<Page<QueuedReport>> {
        caller.require(Permission::ReadContent)?;
        let mut problems = Problems::default();
        let status = problems.optional("status", query.status).unwrap_or(ReportStatus::Open);
        let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish()?;
        let select = select_qualified::<ReportRow>("r").push(
            ", COALESCE(c.author_id, p.author_id) AS author_id, COALESCE(r.title, p.title) AS post_title, \
             COALESCE(c.content, r.summary, p.summary) AS excerpt, c.id IS NULL AND p.updated_at > r.created_at AS has_changed, \
             COALESCE(c.status, p.status) AS content_status, \
             (SELECT COUNT(*) FROM posts_report WHERE target_id = r.target_id) AS report_count \
             FROM posts_report AS r JOIN posts_post AS p ON p.id = r.post_id \
             LEFT JOIN posts_comment AS c ON c.id = r.target_id WHERE r.status = ? AND r.id > ? ORDER BY r.id LIMIT ?",
        );
        let select = select.bind(status).bind(page.last.unwrap_or(0)).bind(page.rows_to_fetch());
        let rows: Vec<QueuedReportRow> = self.platform.db.all(select).await?;
        Ok(page.page(rows.into_iter().map(QueuedReport::from).collect(), |queued| queued.report.id.get()))
    }

    /// Also dismisses every other open report of the same target.
    pub async fn dismiss_report(&self, actor: &Actor, id: ReportId, reason: Reason) -> Result<Report> {
        actor.caller.require(Permission::ModerateContent)?;
        let reason = reason.check()?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let unlocked: ReportRow =
                write.one(ReportRow::select_by_id(id)).await?.ok_or_else(errors::no_report)?;
            PostRow::lock(&mut write, unlocked.post_id).await?;
            let mut row: ReportRow =
                write.one(ReportRow::select_by_id(id)).await?.ok_or_else(errors::no_report)?;
            match row.status {
                ReportStatus::Open => {}
                ReportStatus::Dismissed => return Ok(row.into()),
                ReportStatus::Upheld | ReportStatus::Moot => return Err(errors::report_closed()),
            }
            row.status = ReportStatus::Dismissed;
            row.updated_at = self.platform.clock.now();
            store::close_open(&mut write, row.target_id, row.status, row.updated_at).await?;
            write.audit(Audit {
                reason: Some(reason.clone()),
                ..Audit::new(actor, "report.dismissed", format!("reports/{id}"))
            });
            write.commit().await.map(|()| row.into())
        })
        .await
    }
}
