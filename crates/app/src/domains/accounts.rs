//! Phones and other private details, sessions, operators and service keys.

use std::sync::Arc;

use jishi_accounts::account;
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

pub struct AccountsDomain;

#[boxed]
impl Domain for AccountsDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[
            jishi_accounts::MIGRATION,
            jishi_accounts::KEY_QUOTAS,
            jishi_accounts::REVOCATIONS,
            jishi_accounts::IDENTITIES,
            jishi_platform::migration!("0018_erased_members"),
        ]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[
            MemberTable {
                name: "accounts_account",
                columns: &["id"],
                export: OnExport::Field("account"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "accounts_identity",
                columns: &["member_id"],
                export: OnExport::Field("account"),
                erasure: OnErasure::Cleared(
                    "Everything but a hash of the subject, which stops it from signing in again",
                ),
            },
            MemberTable {
                name: "accounts_session",
                columns: &["member_id"],
                export: OnExport::Omitted("It holds only the hash of a secret"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "accounts_revocation",
                columns: &["member_id"],
                export: OnExport::Omitted("It only says that tokens no longer work"),
                erasure: OnErasure::Kept("It holds only ids, and a job deletes it"),
            },
        ]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        jishi_accounts::errors::CATALOGUE
    }

    async fn subscribe(&self, _: &Services) -> Result<()> {
        Ok(())
    }

    fn jobs(&self, _: &Services) -> Vec<Job> {
        jishi_accounts::jobs()
    }

    async fn reconcile(&self, _: &ReconcileContext<'_>, _: &mut Reconciliation) -> Result<()> {
        Ok(())
    }

    async fn export_member(&self, app: &Arc<App>, actor: &Actor, id: MemberId) -> Result<Vec<ExportField>> {
        let account = account::read(&app.platform, actor, id).await?;
        Ok(vec![ExportField::value("account", &account)?])
    }

    async fn erase_member(&self, write: &mut Write, erasure: &Erasure<'_>) -> Result<()> {
        let now = write.now();
        account::erase(write, erasure.member_id, now).await
    }

    async fn finish_erasure(&self, _: &App, _: MemberId) {}
}
