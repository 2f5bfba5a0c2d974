//! Likes of comments, favourites and takedowns. They are in the crate of posts, whose erasure also removes them.

use std::sync::Arc;

use jishi_kernel::message::CatalogueEntry;
use jishi_kernel::{Actor, MemberId, Result, boxed};
use jishi_platform::Write;
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::reconcile::Reconciliation;

use crate::App;
use crate::domain::{Domain, Erasure, MemberTable, OnErasure, OnExport, ReconcileContext};
use crate::export_field::ExportField;
use crate::services::Services;

pub struct CommentsDomain;

#[boxed]
impl Domain for CommentsDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[jishi_posts::comment::MIGRATION]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[
            MemberTable {
                name: "posts_comment_like",
                columns: &["member_id"],
                export: OnExport::Field("comment_likes"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "posts_favorite",
                columns: &["member_id"],
                export: OnExport::Field("favorites"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "posts_takedown",
                columns: &["member_id"],
                export: OnExport::Field("takedowns"),
                erasure: OnErasure::Deleted,
            },
        ]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        jishi_posts::comment::errors::CATALOGUE
    }

    async fn subscribe(&self, _: &Services) -> Result<()> {
        Ok(())
    }

    fn jobs(&self, services: &Services) -> Vec<Job> {
        vec![services.posts.takedown_job()]
    }

    async fn reconcile(&self, context: &ReconcileContext<'_>, run: &mut Reconciliation) -> Result<()> {
        jishi_posts::takedown::reconcile(context.platform, run).await
    }

    async fn export_member(&self, app: &Arc<App>, _: &Actor, id: MemberId) -> Result<Vec<ExportField>> {
        Ok(vec![
            ExportField::paged("comment_likes", app, move |app, page| async move {
                app.posts.comment_likes_of(id, page).await
            }),
            ExportField::paged("favorites", app, move |app, page| async move {
                app.posts.favorites_of(id, page).await
            }),
            ExportField::paged("takedowns", app, move |app, page| async move {
                app.posts.takedowns_of(Some(id), page).await
            }),
        ])
    }

    async fn erase_member(&self, _: &mut Write, _: &Erasure<'_>) -> Result<()> {
        Ok(())
    }

    async fn finish_erasure(&self, _: &App, _: MemberId) {}
}
