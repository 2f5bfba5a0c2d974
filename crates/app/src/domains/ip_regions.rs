//! The regions of members' IP addresses.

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

pub struct IpRegionsDomain;

#[boxed]
impl Domain for IpRegionsDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[jishi_platform::migration!("0034_member_regions")]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[MemberTable {
            name: "app_member_region",
            columns: &["member_id"],
            export: OnExport::Field("ip_region"),
            erasure: OnErasure::Deleted,
        }]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        &[]
    }

    async fn subscribe(&self, _: &Services) -> Result<()> {
        Ok(())
    }

    fn jobs(&self, _: &Services) -> Vec<Job> {
        Vec::new()
    }

    async fn reconcile(&self, _: &ReconcileContext<'_>, _: &mut Reconciliation) -> Result<()> {
        Ok(())
    }

    async fn export_member(&self, app: &Arc<App>, _: &Actor, id: MemberId) -> Result<Vec<ExportField>> {
        Ok(vec![ExportField::value("ip_region", &app.regions.stored(id).await?)?])
    }

    async fn erase_member(&self, write: &mut Write, erasure: &Erasure<'_>) -> Result<()> {
        crate::ip_regions::erase(write, erasure.member_id).await
    }

    async fn finish_erasure(&self, _: &App, _: MemberId) {}
}
