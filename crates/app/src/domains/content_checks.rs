//! WeChat's content check: its work, its verdicts on images, and the fields of profiles that it holds.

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
use crate::wechat::content;

pub struct ContentChecksDomain;

#[boxed]
impl Domain for ContentChecksDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[content::MIGRATION]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[MemberTable {
            name: "wechat_held_field",
            columns: &["member_id"],
            export: OnExport::Field("held_fields"),
            erasure: OnErasure::Deleted,
        }]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        content::errors::CATALOGUE
    }

    async fn subscribe(&self, services: &Services) -> Result<()> {
        services.content_checks.serve().await
    }

    fn jobs(&self, _: &Services) -> Vec<Job> {
        vec![Job::deleting_expired("wechat.prune_image_checks", "wechat_image_check")]
    }

    async fn reconcile(&self, _: &ReconcileContext<'_>, _: &mut Reconciliation) -> Result<()> {
        Ok(())
    }

    async fn export_member(&self, app: &Arc<App>, actor: &Actor, id: MemberId) -> Result<Vec<ExportField>> {
        let held = app.content_checks.held_fields_of(&actor.caller, id).await?;
        Ok(vec![ExportField::value("held_fields", &held.items)?])
    }

    async fn erase_member(&self, write: &mut Write, erasure: &Erasure<'_>) -> Result<()> {
        content::erase_held_fields(write, erasure.member_id).await
    }

    async fn finish_erasure(&self, _: &App, _: MemberId) {}
}
