//! The business's numbers.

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

pub struct StatisticsDomain;

#[boxed]
impl Domain for StatisticsDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[jishi_platform::migration!("0012_console"), jishi_statistics::MIGRATION]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[MemberTable {
            name: "statistics_member",
            columns: &["member_id"],
            export: OnExport::Field("activity"),
            erasure: OnErasure::Deleted,
        }]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        jishi_statistics::errors::CATALOGUE
    }

    async fn subscribe(&self, services: &Services) -> Result<()> {
        services.statistics.subscribe().await
    }

    fn jobs(&self, services: &Services) -> Vec<Job> {
        services.statistics.jobs()
    }

    async fn reconcile(&self, context: &ReconcileContext<'_>, run: &mut Reconciliation) -> Result<()> {
        jishi_statistics::reconcile(context.platform, &context.settings.profile_rules.time_zone, run).await
    }

    async fn export_member(&self, app: &Arc<App>, _: &Actor, id: MemberId) -> Result<Vec<ExportField>> {
        Ok(vec![ExportField::value("activity", &app.statistics.activity_of(id).await?)?])
    }

    /// The subscriber deletes the row when it gets the erasure's event. The event of a merge needs the row first.
    async fn erase_member(&self, _: &mut Write, _: &Erasure<'_>) -> Result<()> {
        Ok(())
    }

    async fn finish_erasure(&self, _: &App, _: MemberId) {}
}
