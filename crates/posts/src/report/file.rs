//! Making a report.

use std::time::Duration;

use jishi_kernel::input::{Field, Invalid, Problems, Unknown};
use jishi_kernel::{Caller, CommentId, Error, Id, MemberId, PostId, Result, text};
use jishi_platform::db::{Sql, Transaction, retrying};
use jishi_platform::idempotency::{Created, Idempotency};
use jishi_platform::limits::Limit;
use jishi_platform::outbox::NewEvent;
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{Report, ReportCategory, ReportStatus};
use crate::comment::Comment;
use crate::comment::store::Located;
use crate::post::Post;
use crate::section::Sections;
use crate::{Posts, post};

const REPORTS: Limit = Limit { name: "report", what: "reports", most: 30, window: Duration::from_secs(3600) };

#[derive(Deserialize, ToSchema)]
pub struct NewReport {
    /// This or `comment_id`.
    #[serde(default)]
    #[schema(value_type = Option<PostId>)]
    post_id: Field<PostId>,
    #[serde(default)]
    #[schema(value_type = Option<CommentId>)]
    comment_id: Field<CommentId>,
    #[serde(default)]
    #[schema(value_type = ReportCategory, required)]
    category: Field<ReportCategory>,
    #[serde(default)]
    #[schema(value_type = Option<String>, max_length = 255)]
    note: Field<String>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

#[derive(Clone, Copy)]
enum Target {
    Post(PostId),
    Comment(CommentId),
}

impl Target {
    /// Its post, and the comment if it is one. It must be shown.
    async fn lock(
        self,
        transaction: &mut Transaction,
        sections: &Sections,
    ) -> Result<(Post, Option<Comment>)> {
        let (field, found) = match self {
            Self::Post(id) => {
                ("post_id", post::store::lock(transaction, id).await.map(|locked| (locked.post, None)))
            }
            Self::Comment(id) => (
                "comment_id",
                Located::lock(transaction, id).await.map(|(locked, located)| (locked.post, Some(located))),
            ),
        };
        match found {
            Ok((post, located))
                if post.is_shown(sections) && located.as_ref().is_none_or(Located::is_shown) =>
            {
                Ok((post, located.map(|located| located.comment)))
            }
            Ok(_) | Err(Error::NotFound(_)) => {
                Err(Error::invalid(field, Invalid::new("not_found", "names nothing that is shown")))
            }
            Err(error) => Err(error),
        }
    }
}

impl Posts {
    /// A member has one report of each thing. A closed one opens again only if the thing has changed since.
    pub async fn report(&self, caller: &Caller, key: &Idempotency, new: NewReport) -> Result<Report> {
        let reporter_id = self.reacting(caller)?;
        let find = |created: Created| async move {
            let select = super::select().push(" WHERE r.id = ?").bind(created.id);
            self.platform.db.one(select).await?.ok_or(Error::NotFound("no such report".into()))
        };
        key.once(self.file_report(reporter_id, key, new), find).await
    }

    async fn file_report(&self, reporter_id: MemberId, key: &Idempotency, new: NewReport) -> Result<Report> {
        let mut problems = Problems::new(&new.unknown);
        let target = match (new.post_id, new.comment_id) {
            (post_id, Field::Absent | Field::Null) => {
                problems.required_with("post_id", post_id, Ok).map(Target::Post)
            }
            (Field::Absent | Field::Null, comment_id) => {
                problems.required_with("comment_id", comment_id, Ok).map(Target::Comment)
            }
            _ => problems.check("post_id", Err(Invalid::new("not_applicable", "cannot go with comment_id"))),
        };
        let category = problems.required_with("category", new.category, Ok);
        let note = problems.optional_with("note", new.note, |note| {
            text::paragraph(255)(note).and_then(|note| self.words.filter().check(&note).map(|()| note))
        });
        let ((target, category), sections) =
            (problems.finish_with(|| target.zip(category))?, self.sections().await?);

        retrying(|| async {
            let mut write = self.platform.write().await?;
            let (post, comment) = target.lock(&mut write, &sections).await?;
            let (post_id, comment_id) = (post.id, comment.as_ref().map(|comment| comment.id));
            let changed_at = comment.as_ref().map_or(post.updated_at, |comment| comment.updated_at);
            let (id, now, status) =
                (self.platform.ids.next()?, self.platform.clock.now(), ReportStatus::Open);
            let note = note.clone();
            let report = Report {
                id,
                post_id,
                comment_id,
                reporter_id,
                category,
                note,
                status,
                created_at: now,
                updated_at: now,
            };
            let earlier = super::select().push(" WHERE r.target_id = ? AND r.reporter_id = ?");
            if let Some(earlier) =
                write.one::<Report>(earlier.bind(report.target_id()).bind(reporter_id.get())).await?
            {
                if earlier.status == ReportStatus::Open || earlier.updated_at >= changed_at {
                    return Ok(earlier);
                }
                write
                    .execute(Sql::new("DELETE FROM posts_report WHERE id = ?").bind(earlier.id.get()))
                    .await?;
            }
            self.platform.limits.take_within(&mut write, &[REPORTS.of(reporter_id)]).await?;
            key.record(&mut write, id.get()).await?;
            insert(&mut write, &report, comment.is_none().then_some(&post)).await?;
            let data =
                json!({"report_id": id, "post_id": post_id, "comment_id": comment_id, "category": category});
            write.emit(NewEvent::new("jishi.report.created", format!("reports/{id}"), now, data));
            write.commit().await.map(|()| report)
        })
        .await
    }
}

/// A post can be edited, so the report keeps how it began.
async fn insert(transaction: &mut Transaction, report: &Report, post: Option<&Post>) -> Result<()> {
    let row = [
        report.id.get().into(),
        report.target_id().into(),
        report.post_id.get().into(),
        report.reporter_id.get().into(),
        (report.category as i64).into(),
        report.note.clone().into(),
        post.map(|post| post.title.as_str()).into(),
        post.map(|post| post.summary.as_str()).into(),
        (report.status as i64).into(),
        report.created_at.into(),
        report.updated_at.into(),
    ];
    let target = "posts_report (id, target_id, post_id, reporter_id, category, note, title, summary, status, \
                  created_at, updated_at)";
    transaction.insert(target, vec![row]).await
}
