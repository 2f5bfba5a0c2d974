//! Audit records, idempotency keys, the outbox and the other tables that all domains share.

use std::sync::Arc;

use jishi_kernel::message::CatalogueEntry;
use jishi_kernel::page::pages_of;
use jishi_kernel::{Actor, MemberId, Result, boxed};
use jishi_platform::Write;
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::reconcile::Reconciliation;
use jishi_platform::{audit, idempotency};

use crate::App;
use crate::domain::{Domain, Erasure, MemberTable, OnErasure, OnExport, ReconcileContext};
use crate::export_field::ExportField;
use crate::history::{RECORDS_PER_PAGE, history_of};
use crate::services::Services;

pub struct PlatformDomain;

#[boxed]
impl Domain for PlatformDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[
            jishi_platform::MIGRATION,
            jishi_platform::AUDIT_BY_TARGET,
            jishi_platform::CHECKPOINTS,
            jishi_platform::IDEMPOTENCY,
            jishi_platform::FAILED_EVENTS,
            jishi_platform::outbox::MIGRATION,
            jishi_platform::AUDIT_FILTERS,
            jishi_platform::JOB_RERUNS,
        ]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[
            MemberTable {
                name: "platform_audit",
                columns: &["member_id", "actor"],
                export: OnExport::Field("history"),
                erasure: OnErasure::Cleared(
                    "The values before and after, the reasons and the member's addresses",
                ),
            },
            MemberTable {
                name: "platform_idempotency_key",
                columns: &["caller"],
                export: OnExport::Omitted("It only stops a repeated request from acting twice"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "platform_idempotency_key",
                columns: &["created_id"],
                export: OnExport::Omitted("It is a service's or an operator's key for creating the member"),
                erasure: OnErasure::Kept("It holds only ids, and a job deletes it"),
            },
        ]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        jishi_platform::errors::CATALOGUE
    }

    async fn subscribe(&self, _: &Services) -> Result<()> {
        Ok(())
    }

    /// `Platform::serve` adds the platform's own jobs.
    fn jobs(&self, _: &Services) -> Vec<Job> {
        Vec::new()
    }

    async fn reconcile(&self, _: &ReconcileContext<'_>, _: &mut Reconciliation) -> Result<()> {
        Ok(())
    }

    async fn export_member(&self, app: &Arc<App>, _: &Actor, id: MemberId) -> Result<Vec<ExportField>> {
        let app = app.clone();
        let pages = pages_of(RECORDS_PER_PAGE, move |page| history_of(app.clone(), id, page));
        Ok(vec![ExportField::pages("history", pages)])
    }

    async fn erase_member(&self, write: &mut Write, erasure: &Erasure<'_>) -> Result<()> {
        idempotency::erase(write, erasure.member_id).await?;
        audit::scrub(write, erasure.member_id).await
    }

    async fn finish_erasure(&self, _: &App, _: MemberId) {}
}
