//! The operators' queue of reports.

use jishi_kernel::input::{Choice, Field, Problems, Reason, Request};
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, CommentId, Id, MemberId, Permission, PostId, ReportId, Result, boxed};
use jishi_platform::audit::Audit;
use jishi_platform::db::{Columns, Sql, retrying};
use serde::Serialize;
use strum::VariantArray;
use utoipa::ToSchema;

use super::body;
use super::model::{QueuedReport, Report, ReportDetails, ReportStatus};
use super::store::{self, ReportRow};
use crate::join::select_qualified;
use crate::post::store::PostRow;
use crate::status::ContentStatus;
use crate::{Posts, errors};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema, Choice, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum ReportOrder {
    Oldest,
    Newest,
}

#[derive(Debug, Default, Request)]
#[request(query)]
pub struct ReportQuery {
    /// By default `open`, or any for one post or comment.
    status: Field<ReportStatus>,
    /// Only the reports of this post itself.
    post_id: Field<PostId>,
    /// Only the reports of this comment.
    comment_id: Field<CommentId>,
    #[request(default = ReportOrder::Oldest)]
    order: Field<ReportOrder>,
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
    content_status: ContentStatus,
    report_count: i64,
}

impl From<QueuedReportRow> for QueuedReport {
    fn from(row: QueuedReportRow) -> Self {
        Self {
            has_changed: row.report.is_edited,
            report: row.report.into(),
            author_id: row.author_id,
            title: row.post_title,
            text: row.excerpt,
            content_status: row.content_status,
            report_count: row.report_count,
        }
    }
}

fn select_queued(condition: &'static str) -> Sql {
    let select = select_qualified::<ReportRow>("r").push(
        ", COALESCE(c.author_id, p.author_id) AS author_id, COALESCE(r.title, p.title) AS post_title, \
         COALESCE(c.content, r.summary, p.summary) AS excerpt, \
         COALESCE(c.status, p.status) AS content_status, \
         (SELECT COUNT(*) FROM posts_report WHERE target_id = r.target_id) AS report_count \
         FROM posts_report AS r JOIN posts_post AS p ON p.id = r.post_id \
         LEFT JOIN posts_comment AS c ON c.id = r.target_id WHERE ",
    );
    select.push(condition)
}

#[boxed]
impl Posts {
    pub async fn read_report(&self, caller: &Caller, id: ReportId) -> Result<ReportDetails> {
        caller.require(Permission::ReadContent)?;
        let db = &self.platform.db;
        let row: QueuedReportRow =
            db.one(select_queued("r.id = ?").bind(id)).await?.ok_or_else(errors::no_report)?;
        let reported_body = match row.report.post_version {
            Some(version) => body::find(db, row.report.post_id, version).await?,
            None => None,
        };
        Ok(ReportDetails { queued: row.into(), reported_body })
    }

    pub async fn list_reports(&self, caller: &Caller, query: ReportQuery) -> Result<Page<QueuedReport>> {
        caller.require(Permission::ReadContent)?;
        let mut problems = Problems::default();
        let status = problems.optional("status", query.status);
        let post_id = problems.optional("post_id", query.post_id).map(Id::get);
        let comment_id = problems.optional("comment_id", query.comment_id).map(Id::get);
        if post_id.is_some() && comment_id.is_some() {
            problems.add("post_id", errors::two_report_targets());
        }
        let order = problems.optional("order", query.order).unwrap_or(ReportOrder::Oldest);
        let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish()?;

        let select = match (post_id.or(comment_id), status) {
            (None, status) => select_queued("r.status = ?").bind(status.unwrap_or(ReportStatus::Open)),
            (Some(id), None) => select_queued("r.target_id = ?").bind(id),
            // `+ 0` keeps the database on the index of the target, which has far fewer rows.
            (Some(id), Some(status)) => {
                select_queued("r.target_id = ? AND r.status + 0 = ?").bind(id).bind(status)
            }
        };
        let (range, start) = match order {
            ReportOrder::Oldest => (" AND r.id > ? ORDER BY r.id LIMIT ?", 0),
            ReportOrder::Newest => (" AND r.id < ? ORDER BY r.id DESC LIMIT ?", i64::MAX),
        };
        let select = select.push(range).bind(page.last.unwrap_or(start)).bind(page.rows_to_fetch());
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
