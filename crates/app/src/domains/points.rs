//! Points and tiers.

use std::sync::Arc;

use jishi_kernel::message::CatalogueEntry;
use jishi_kernel::{Actor, Language, MemberId, Result, boxed};
use jishi_platform::Write;
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::outbox;
use jishi_platform::reconcile::Reconciliation;

use crate::App;
use crate::domain::{Domain, Erasure, MemberTable, OnErasure, OnExport, ReconcileContext};
use crate::export_field::ExportField;
use crate::rewards::Rewards;
use crate::services::Services;

pub struct PointsDomain;

#[boxed]
impl Domain for PointsDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[
            jishi_points::MIGRATION,
            jishi_points::OWED,
            jishi_points::FORMER_MEMBERS,
            jishi_points::EXPIRY,
            jishi_points::LEDGER_IN_ORDER_OF_WRITING,
        ]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[
            MemberTable {
                name: "points_account",
                columns: &["member_id"],
                export: OnExport::Field("points"),
                erasure: OnErasure::Kept("It holds only the sums of the ledger"),
            },
            MemberTable {
                name: "points_entry",
                columns: &["member_id", "actor"],
                export: OnExport::Field("points_entries"),
                erasure: OnErasure::Cleared(
                    "The reasons. The amounts stay, so that the ledger still adds up",
                ),
            },
            MemberTable {
                name: "points_former_member",
                columns: &["member_id", "successor_member_id"],
                export: OnExport::Omitted("It links the member to others who had the same phone or subject"),
                erasure: OnErasure::Kept(
                    "Ids and a keyed hash stay for 180 days, so that owed points follow the phone or subject",
                ),
            },
        ]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        jishi_points::errors::CATALOGUE
    }

    async fn subscribe(&self, services: &Services) -> Result<()> {
        outbox::subscribe(&services.platform, Rewards(services.points.clone())).await
    }

    fn jobs(&self, services: &Services) -> Vec<Job> {
        services.points.jobs()
    }

    async fn reconcile(&self, context: &ReconcileContext<'_>, run: &mut Reconciliation) -> Result<()> {
        jishi_points::reconcile(context.platform, run).await
    }

    async fn export_member(&self, app: &Arc<App>, _: &Actor, id: MemberId) -> Result<Vec<ExportField>> {
        let summary = app.points.summary(id).await?.with_titles(Language::English);
        Ok(vec![
            ExportField::value("points", &summary)?,
            ExportField::paged("points_entries", app, move |app, page| async move {
                let mut page = app.points.entries_of(id, page).await?;
                page.items =
                    page.items.into_iter().map(|entry| entry.with_title(Language::English)).collect();
                Ok(page)
            }),
        ])
    }

    async fn erase_member(&self, write: &mut Write, erasure: &Erasure<'_>) -> Result<()> {
        let now = write.now();
        jishi_points::erase(write, erasure.member_id, now).await
    }

    async fn finish_erasure(&self, _: &App, _: MemberId) {}
}
