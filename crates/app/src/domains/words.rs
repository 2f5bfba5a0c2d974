//! Blocked words. They are one document of the platform, and have no table.

use std::sync::Arc;

use jishi_kernel::message::CatalogueEntry;
use jishi_kernel::{Actor, MemberId, Result, boxed};
use jishi_platform::Write;
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::reconcile::Reconciliation;

use crate::App;
use crate::domain::{Domain, Erasure, MemberTable, ReconcileContext};
use crate::export_field::ExportField;
use crate::services::Services;

pub struct WordsDomain;

#[boxed]
impl Domain for WordsDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        jishi_words::errors::CATALOGUE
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

    async fn export_member(&self, _: &Arc<App>, _: &Actor, _: MemberId) -> Result<Vec<ExportField>> {
        Ok(Vec::new())
    }

    async fn erase_member(&self, _: &mut Write, _: &Erasure<'_>) -> Result<()> {
        Ok(())
    }

    async fn finish_erasure(&self, _: &App, _: MemberId) {}
}
