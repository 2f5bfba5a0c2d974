//! Members' profiles, their extension fields and bulk edits.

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
use crate::phone_check;
use crate::services::Services;

pub struct ProfilesDomain;

#[boxed]
impl Domain for ProfilesDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[jishi_profiles::MIGRATION, jishi_profiles::BULK_EDIT_CHINESE]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[
            MemberTable {
                name: "profiles_profile",
                columns: &["id"],
                export: OnExport::Field("profile"),
                erasure: OnErasure::Cleared(
                    "Every field. The status `erased` stops the id from being used again",
                ),
            },
            MemberTable {
                name: "profiles_extension",
                columns: &["member_id"],
                export: OnExport::Field("extra_as_stored"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "profiles_term",
                columns: &["member_id"],
                export: OnExport::Omitted("It is an index of the profile"),
                erasure: OnErasure::Cleared("Every term but the status"),
            },
            MemberTable {
                name: "profiles_bulk_edit",
                columns: &["actor"],
                export: OnExport::Omitted("It names the member of staff who ordered the edit"),
                erasure: OnErasure::Cleared(
                    "The reason, the filter and the changes of an edit that selected only this member",
                ),
            },
            MemberTable {
                name: "profiles_bulk_result",
                columns: &["member_id"],
                export: OnExport::Omitted("The change itself is in the history"),
                erasure: OnErasure::Kept("It holds only the outcome of an edit, and a job deletes it"),
            },
            MemberTable {
                name: "profiles_reindex",
                columns: &["last_member_id"],
                export: OnExport::Omitted("It is a job's position"),
                erasure: OnErasure::Kept("It holds only an id, until the job ends"),
            },
        ]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        jishi_profiles::errors::CATALOGUE
    }

    async fn subscribe(&self, _: &Services) -> Result<()> {
        Ok(())
    }

    fn jobs(&self, services: &Services) -> Vec<Job> {
        services.profiles.jobs()
    }

    async fn reconcile(&self, context: &ReconcileContext<'_>, run: &mut Reconciliation) -> Result<()> {
        // The flags come first, since the completeness score counts the phone.
        phone_check::reconcile(context.platform, context.profiles, run).await?;
        context.profiles.reconcile(run).await
    }

    async fn export_member(&self, app: &Arc<App>, _: &Actor, id: MemberId) -> Result<Vec<ExportField>> {
        let profile = app.profiles.require(id).await?;
        Ok(vec![
            ExportField::value("profile", &app.profiles.context().own_view(&profile))?,
            ExportField::value("extra_as_stored", &profile.fields.extra.values())?,
        ])
    }

    async fn erase_member(&self, write: &mut Write, erasure: &Erasure<'_>) -> Result<()> {
        erasure.profile.erase(write, erasure.actor, erasure.reason).await
    }

    async fn finish_erasure(&self, _: &App, _: MemberId) {}
}
