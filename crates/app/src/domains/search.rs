//! The search index. It is no table, and follows an erasure as it does any other change.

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
use crate::search;
use crate::services::Services;

const DROP_TERMS: Migration = jishi_platform::migration!("0024_drop_search_terms");

pub struct SearchDomain;

#[boxed]
impl Domain for SearchDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[DROP_TERMS]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        jishi_search::errors::CATALOGUE
    }

    async fn subscribe(&self, _: &Services) -> Result<()> {
        Ok(())
    }

    fn jobs(&self, _: &Services) -> Vec<Job> {
        Vec::new()
    }

    async fn reconcile(&self, context: &ReconcileContext<'_>, run: &mut Reconciliation) -> Result<()> {
        search::reconcile::reconcile(context.platform, &context.settings.search, run).await
    }

    async fn export_member(&self, _: &Arc<App>, _: &Actor, _: MemberId) -> Result<Vec<ExportField>> {
        Ok(Vec::new())
    }

    async fn erase_member(&self, _: &mut Write, _: &Erasure<'_>) -> Result<()> {
        Ok(())
    }

    async fn finish_erasure(&self, _: &App, _: MemberId) {}
}
