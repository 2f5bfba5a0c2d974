//! The daily totals for the console's charts.

use std::sync::Arc;

use async_trait::async_trait;
use jishi_kernel::message::CatalogueEntry;
use jishi_kernel::{Actor, MemberId, Result};
use jishi_platform::Write;
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::outbox;
use jishi_platform::reconcile::Reconciliation;

use crate::App;
use crate::activity::Activity;
use crate::domain::{Domain, Erasure, MemberTable, ReconcileContext};
use crate::export_field::ExportField;
use crate::services::Services;

pub struct ActivityDomain;

#[async_trait]
impl Domain for ActivityDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[jishi_platform::migration!("0012_console")]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        &[]
    }

    async fn subscribe(&self, services: &Services) -> Result<()> {
        outbox::subscribe(&services.platform, Activity(services.time_zone().clone())).await
    }

    fn jobs(&self, _: &Services) -> Vec<Job> {
        Vec::new()
    }

    async fn reconcile(&self, _: &ReconcileContext<'_>, _: &mut Reconciliation) -> Result<()> {
        Ok(())
    }

    async fn export_member(&self, _: &Arc<App>, _: &Actor, _: MemberId) -> Result<Vec<ExportField>> {
        Ok(Vec::new())
    }

    async fn erase_member(&self, _: &mut Write, _: &Erasure<'_>) -> Result<()> {
        Ok(())
    }

    async fn finish_erasure(&self, _: &App, _: MemberId) {}
}
