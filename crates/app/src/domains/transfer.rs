//! Imports, exports and backups.

use std::sync::Arc;

use jishi_kernel::message::CatalogueEntry;
use jishi_kernel::{Actor, MemberId, Result, boxed};
use jishi_platform::Write;
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::reconcile::Reconciliation;
use jishi_transfer::import::upload::Imports;

use crate::App;
use crate::domain::{Domain, Erasure, MemberTable, ReconcileContext};
use crate::export_field::ExportField;
use crate::services::Services;

pub struct TransferDomain;

#[boxed]
impl Domain for TransferDomain {
    /// `0012_console`, which `ActivityDomain` lists, also creates the tables of imports.
    fn migrations(&self) -> &'static [Migration] {
        &[]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        jishi_transfer::errors::CATALOGUE
    }

    async fn subscribe(&self, _: &Services) -> Result<()> {
        Ok(())
    }

    fn jobs(&self, _: &Services) -> Vec<Job> {
        Imports::jobs()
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
