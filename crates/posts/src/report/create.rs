//! Making a report.

use std::time::Duration;

use jishi_events::{Event, ReportCategory, ReportCreated};
use jishi_kernel::input::{Field, Problems, Request, Required, Text, Unknown};
use jishi_kernel::{Caller, CommentId, Error, Id, MemberId, PostId, Result, boxed};
use jishi_platform::db::{Table, Transaction, retrying};
use jishi_platform::idempotency::{EarlierResult, Idempotency};
use jishi_platform::limits::RateLimit;

use super::body::{self, ReportedBodyRow};
use super::model::{Report, ReportStatus, ReportTarget};
use super::store::{self, ReportRow};
use crate::comment::model::Comment;
use crate::comment::store::CommentWithParent;
use crate::post::model::Post;
use crate::post::store::PostRow;
use crate::section::tree::SectionTree;
use crate::{Posts, errors};

const REPORTS_PER_HOUR: RateLimit =
    RateLimit { name: "report", what: "reports", max_uses: 30, window: Duration::from_secs(3600) };
const MAX_ATTEMPTS: usize = 4;

#[derive(Debug, Request)]
pub struct NewReport {
    /// This or `comment_id`.
    post_id: Field<PostId>,
    comment_id: Field<CommentId>,
    category: Required<ReportCategory>,
    note: Field<Text<255>>,
    unknown: Unknown,
}

struct CheckedReport {
    reporter_id: MemberId,
    target: ReportTarget,
    category: ReportCategory,
    note: Option<String>,
}

enum Attempt {
    Stored(ReportRow),
    /// The first report of this version. The copy is compressed outside the transaction, which is then tried again.
    NeedsCopyOf(PostId),
}

/// Locks the target's post. Returns that post, and the comment if the target is one. The target must be public.
async fn lock_target(
    transaction: &mut Transaction,
    target: ReportTarget,
    sections: &SectionTree,
) -> Result<(Post, Option<Comment>)> {
    let found = match target {
        ReportTarget::Post(id) => PostRow::lock(transaction, id).await.map(|row| (row.post, None)),
        ReportTarget::Comment(id) => {
            CommentWithParent::lock(transaction, id).await.map(|(row, found)| (row.post, Some(found)))
        }
    };
    let field = match target {
        ReportTarget::Post(_) => "post_id",
        ReportTarget::Comment(_) => "comment_id",
    };
    match found {
        Ok((post, found))
            if post.is_public(sections) && found.as_ref().is_none_or(CommentWithParent::is_shown) =>
        {
            Ok((post, found.map(|found| found.comment)))
        }
        Ok(_) | Err(Error::NotFound(_)) => Err(Error::invalid(field, errors::unknown_report_target())),
        Err(error) => Err(error),
    }
}

#[boxed]
impl Posts {
    /// A member has one report of each target. A closed one is replaced only if the target has changed since.
    pub async fn report(&self, caller: &Caller, key: &Idempotency, new: NewReport) -> Result<Report> {
        let reporter_id = self.throttle_reaction(caller)?;
        let find = |earlier: EarlierResult| async move {
            self.platform.db.one(ReportRow::select_by_id(earlier.id())).await?.ok_or_else(errors::no_report)
        };
        key.once(self.store_new_report(reporter_id, key, new), find).await.map(Report::from)
    }

    async fn store_new_report(
        &self,
        reporter_id: MemberId,
        key: &Idempotency,
        new: NewReport,
    ) -> Result<ReportRow> {
        let mut problems = Problems::new(&new.unknown);
        let target = match (new.post_id, new.comment_id) {
            (post_id, Field::Absent | Field::Null) => {
                problems.required("post_id", post_id.required()).map(ReportTarget::Post)
            }
            (Field::Absent | Field::Null, comment_id) => {
                problems.required("comment_id", comment_id.required()).map(ReportTarget::Comment)
            }
            _ => problems.check("post_id", Err(errors::two_report_targets())),
        };
        let category = problems.required("category", new.category);
        let note =
            problems.optional_with("note", new.note, |note| self.words.filter().check(&note).map(|()| note));
        let (target, category) = problems.finish_with(|| target.zip(category))?;
        let sections = self.sections().await?;

        let checked = CheckedReport { reporter_id, target, category, note };
        let mut copy = None;
        for _ in 0..MAX_ATTEMPTS {
            match retrying(|| self.try_store_report(&checked, key, &sections, copy.as_ref())).await? {
                Attempt::Stored(row) => return Ok(row),
                Attempt::NeedsCopyOf(post_id) => {
                    let full = self.load_full_post(post_id).await?;
                    copy = Some(ReportedBodyRow::of(full, self.platform.clock.now()).await?);
                }
            }
        }
        Err(Error::Contended("the reported post keeps changing".into()))
    }

    async fn try_store_report(
        &self,
        CheckedReport { reporter_id, target, category, note }: &CheckedReport,
        key: &Idempotency,
        sections: &SectionTree,
        copy: Option<&ReportedBodyRow>,
    ) -> Result<Attempt> {
        let mut write = self.platform.write().await?;
        let (post, comment) = lock_target(&mut write, *target, sections).await?;
        let select_earlier = ReportRow::select()
            .and_eq(ReportRow::TARGET_ID, target.id())
            .and_eq(ReportRow::REPORTER_ID, *reporter_id);
        if let Some(earlier) = write.one::<ReportRow>(select_earlier).await? {
            let changed_at = comment.as_ref().map_or(post.updated_at, |comment| comment.updated_at);
            if earlier.status == ReportStatus::Open || earlier.updated_at >= changed_at {
                return Ok(Attempt::Stored(earlier));
            }
            store::delete(&mut write, &earlier).await?;
        }
        self.platform.limits.acquire_in(&mut write, &[REPORTS_PER_HOUR.for_subject(*reporter_id)]).await?;
        // A comment cannot be edited, so it needs no copy.
        let is_of_post = comment.is_none();
        if is_of_post && !body::exists(&mut write, post.id, post.version).await? {
            match copy.filter(|copy| copy.post_version == post.version) {
                Some(copy) => write.insert_row(copy).await?,
                None => return Ok(Attempt::NeedsCopyOf(post.id)),
            }
        }
        let now = self.platform.clock.now();
        let row = ReportRow {
            id: self.platform.ids.next()?,
            target_id: target.id(),
            post_id: post.id,
            reporter_id: *reporter_id,
            category: *category,
            note: note.clone(),
            title: is_of_post.then_some(post.title),
            summary: is_of_post.then_some(post.summary),
            post_version: is_of_post.then_some(post.version),
            is_edited: false,
            status: ReportStatus::Open,
            created_at: now,
            updated_at: now,
        };
        key.record(&mut write, row.id.get()).await?;
        write.insert_row(&row).await?;
        let event = ReportCreated {
            report_id: row.id,
            post_id: row.post_id,
            comment_id: row.comment_id(),
            category: row.category,
        };
        write.emit(event.at(now));
        write.commit().await.map(|()| Attempt::Stored(row))
    }
}
