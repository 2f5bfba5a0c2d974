//! Uploaded images and videos.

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

pub struct MediaDomain;

#[boxed]
impl Domain for MediaDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[jishi_media::MIGRATION, jishi_media::METADATA_MIGRATION]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[
            MemberTable {
                name: "media_upload",
                columns: &["member_id"],
                export: OnExport::Field("uploads"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "media_use",
                columns: &["holder_id"],
                export: OnExport::Omitted(
                    "It only links an upload to the post, draft or avatar that shows it",
                ),
                erasure: OnErasure::Kept("It holds only ids"),
            },
        ]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        jishi_media::errors::CATALOGUE
    }

    async fn subscribe(&self, _: &Services) -> Result<()> {
        Ok(())
    }

    fn jobs(&self, services: &Services) -> Vec<Job> {
        services.media.jobs()
    }

    async fn reconcile(&self, _: &ReconcileContext<'_>, _: &mut Reconciliation) -> Result<()> {
        Ok(())
    }

    async fn export_member(&self, app: &Arc<App>, _: &Actor, id: MemberId) -> Result<Vec<ExportField>> {
        Ok(vec![ExportField::paged("uploads", app, move |app, page| async move {
            app.media.uploads_of(id, page).await
        })])
    }

    async fn erase_member(&self, _: &mut Write, _: &Erasure<'_>) -> Result<()> {
        Ok(())
    }

    /// Posts delete the uploads, after the posts and drafts that show them.
    async fn finish_erasure(&self, _: &App, _: MemberId) {}
}
