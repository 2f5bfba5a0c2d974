//! Posts, comments, drafts, likes, votes and reports.

use std::sync::Arc;

use jishi_kernel::message::CatalogueEntry;
use jishi_kernel::{Actor, MemberId, Result, boxed};
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::reconcile::Reconciliation;
use jishi_platform::{Write, outbox};

use crate::App;
use crate::domain::{Domain, Erasure, MemberTable, OnErasure, OnExport, ReconcileContext};
use crate::export_field::ExportField;
use crate::redeemed_reviews::{self, RedeemedReviews};
use crate::services::Services;

pub struct PostsDomain;

#[boxed]
impl Domain for PostsDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[jishi_posts::MIGRATION, jishi_posts::REVIEWS_MIGRATION, jishi_posts::REPORT_EDITS_MIGRATION]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[
            MemberTable {
                name: "posts_post",
                columns: &["author_id"],
                export: OnExport::Field("posts"),
                erasure: OnErasure::Cleared(
                    "The title, the body, the poll, the uploads, the rating, the topics, the mentions, `extra` and the province",
                ),
            },
            MemberTable {
                name: "posts_comment",
                columns: &["author_id", "reply_to_id"],
                export: OnExport::Field("comments"),
                erasure: OnErasure::Cleared("The text"),
            },
            MemberTable {
                name: "posts_draft",
                columns: &["member_id"],
                export: OnExport::Field("drafts"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "posts_like",
                columns: &["member_id"],
                export: OnExport::Field("likes"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "posts_vote",
                columns: &["member_id"],
                export: OnExport::Field("votes"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "posts_report",
                columns: &["reporter_id"],
                export: OnExport::Field("reports"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "posts_source",
                columns: &["member_id"],
                export: OnExport::Omitted("It only stops a repeated request from publishing twice"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "posts_erasure",
                columns: &["member_id"],
                export: OnExport::Omitted("It exists only after an erasure"),
                erasure: OnErasure::Kept("It holds only ids, and a job deletes it"),
            },
        ]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        jishi_posts::errors::CATALOGUE
    }

    async fn subscribe(&self, services: &Services) -> Result<()> {
        outbox::subscribe(&services.platform, RedeemedReviews).await
    }

    fn jobs(&self, services: &Services) -> Vec<Job> {
        services.posts.jobs()
    }

    async fn reconcile(&self, context: &ReconcileContext<'_>, run: &mut Reconciliation) -> Result<()> {
        jishi_posts::reconcile(context.platform, run).await?;
        redeemed_reviews::reconcile(context.platform, run).await
    }

    async fn export_member(&self, app: &Arc<App>, _: &Actor, id: MemberId) -> Result<Vec<ExportField>> {
        let drafts = app.posts.clone().whole_drafts_of(id).await?;
        let posts = app.posts.clone().posts_of(id).await?;
        Ok(vec![
            ExportField::items("drafts", drafts),
            ExportField::paged("comments", app, move |app, page| async move {
                app.posts.comments_of(id, page).await
            }),
            ExportField::paged(
                "likes",
                app,
                move |app, page| async move { app.posts.likes_of(id, page).await },
            ),
            ExportField::paged(
                "votes",
                app,
                move |app, page| async move { app.posts.votes_of(id, page).await },
            ),
            ExportField::paged("reports", app, move |app, page| async move {
                app.posts.reports_of(id, page).await
            }),
            ExportField::items("posts", posts),
        ])
    }

    async fn erase_member(&self, write: &mut Write, erasure: &Erasure<'_>) -> Result<()> {
        let now = write.now();
        jishi_posts::begin_erasure(write, erasure.member_id, now).await
    }

    async fn finish_erasure(&self, app: &App, id: MemberId) {
        app.posts.continue_erasure(id).await;
    }
}
