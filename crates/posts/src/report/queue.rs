//! The operators' queue of reports.

use jishi_kernel::input::{Field, Problems, Reason};
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, Error, Id, MemberId, Permission, ReportId, Result};
use jishi_platform::audit::Audit;
use jishi_platform::db::{FromRow, Row, Sql, retrying};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{COLUMNS, Report, ReportStatus};
use crate::status::ContentStatus;
use crate::{Posts, post};

fn not_found() -> Error {
    Error::NotFound("no such report".into())
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct ReportQuery {
    #[param(value_type = Option<String>, pattern = "^(open|upheld|dismissed|moot)$", default = "open")]
    status: Field<ReportStatus>,
    #[serde(flatten)]
    #[param(ignore, value_type = Object)]
    page: PageQuery,
}

#[derive(Serialize, ToSchema)]
pub struct QueuedReport {
    #[serde(flatten)]
    pub report: Report,
    /// Who wrote what is reported.
    pub author_id: MemberId,
    /// Of the post.
    pub title: String,
    /// The comment, or the start of the post as it was reported.
    pub text: String,
    /// Whether the post has changed since.
    pub has_changed: bool,
    pub content_status: ContentStatus,
    /// How many members have reported the same thing.
    pub report_count: i64,
}

impl FromRow for QueuedReport {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            report: Report::from_row(row)?,
            author_id: row.id("author_id")?,
            title: row.get("title")?,
            text: row.get("excerpt")?,
            has_changed: row.get("has_changed")?,
            content_status: ContentStatus::read(row, "content_status")?,
            report_count: row.get("report_count")?,
        })
    }
}

impl Posts {
    /// Oldest first.
    pub async fn list_reports(&self, caller: &Caller, query: ReportQuery) -> Result<Page<QueuedReport>> {
        caller.require(Permission::ReadContent)?;
        let mut problems = Problems::default();
        let status = problems.optional_with("status", query.status, Ok).unwrap_or(ReportStatus::Open);
        let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish()?;
        let sql = Sql::new(COLUMNS).push(
            ", COALESCE(c.author_id, p.author_id) AS author_id, COALESCE(r.title, p.title) AS title, \
             COALESCE(c.content, r.summary, p.summary) AS excerpt, c.id IS NULL AND p.updated_at > r.created_at AS has_changed, \
             COALESCE(c.status, p.status) AS content_status, \
             (SELECT COUNT(*) FROM posts_report WHERE target_id = r.target_id) AS report_count \
             FROM posts_report AS r JOIN posts_post AS p ON p.id = r.post_id \
             LEFT JOIN posts_comment AS c ON c.id = r.target_id WHERE r.status = ? AND r.id > ? ORDER BY r.id LIMIT ?",
        );
        let reports = self
            .platform
            .db
            .all(sql.bind(status as i64).bind(page.last.unwrap_or(0)).bind(page.rows_to_fetch()))
            .await?;
        Ok(page.page(reports, |queued: &QueuedReport| queued.report.id.get()))
    }

    /// Together with every other open report of the same thing.
    pub async fn dismiss_report(&self, actor: &Actor, id: ReportId, reason: Reason) -> Result<Report> {
        actor.caller.require(Permission::ModerateContent)?;
        let (reason, find) = (reason.check()?, || super::select().push(" WHERE r.id = ?").bind(id.get()));
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let unlocked: Report = write.one(find()).await?.ok_or_else(not_found)?;
            post::store::lock(&mut write, unlocked.post_id).await?;
            let report: Report = write.one(find()).await?.ok_or_else(not_found)?;
            match report.status {
                ReportStatus::Open => {}
                ReportStatus::Dismissed => return Ok(report),
                _ => return Err(Error::conflict("report_closed", "what it is about was hidden or deleted")),
            }
            let (status, updated_at) = (ReportStatus::Dismissed, self.platform.clock.now());
            super::close(&mut write, report.target_id(), status, updated_at).await?;
            write.audit(Audit {
                reason: Some(reason.clone()),
                ..Audit::new(actor, "report.dismissed", format!("reports/{id}"))
            });
            write.commit().await.map(|()| Report { status, updated_at, ..report })
        })
        .await
    }
}
