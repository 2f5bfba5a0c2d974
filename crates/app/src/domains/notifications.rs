//! Members' inboxes, announcements and banners.

use std::sync::Arc;

use jishi_kernel::message::CatalogueEntry;
use jishi_kernel::{Actor, MemberId, Result, boxed};
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::reconcile::Reconciliation;
use jishi_platform::{Write, outbox};

use crate::App;
use crate::domain::{Domain, Erasure, MemberTable, OnErasure, OnExport, ReconcileContext};
use crate::export_field::ExportField;
use crate::notifications::{self, CommerceNotifier, CommunityNotifier};
use crate::services::Services;

pub struct NotificationsDomain;

#[boxed]
impl Domain for NotificationsDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[jishi_notifications::MIGRATION]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[
            MemberTable {
                name: "notifications_notification",
                columns: &["member_id", "actor_id", "target_id"],
                export: OnExport::Field("notifications"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "notifications_former_like",
                columns: &["member_id"],
                export: OnExport::Omitted("It says for a week whether another member read a notification"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "notifications_receipt",
                columns: &["member_id"],
                export: OnExport::Field("notifications"),
                erasure: OnErasure::Deleted,
            },
        ]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        jishi_notifications::errors::CATALOGUE
    }

    async fn subscribe(&self, services: &Services) -> Result<()> {
        let platform = &services.platform;
        // A new subscriber starts after the last event that has a number. Without this, an upgrade would notify
        // people of the events that the old release left without one.
        while outbox::number_committed(platform).await? {}
        outbox::subscribe(platform, CommunityNotifier(services.inboxes.clone())).await?;
        outbox::subscribe(platform, CommerceNotifier(services.inboxes.clone())).await
    }

    fn jobs(&self, services: &Services) -> Vec<Job> {
        services.notifications.jobs()
    }

    async fn reconcile(&self, context: &ReconcileContext<'_>, run: &mut Reconciliation) -> Result<()> {
        notifications::reconcile(context.platform, run).await
    }

    async fn export_member(&self, app: &Arc<App>, _: &Actor, id: MemberId) -> Result<Vec<ExportField>> {
        let fetch = move |app: Arc<App>, page| async move { app.inboxes.export(id, page).await };
        Ok(vec![ExportField::paged("notifications", app, fetch)])
    }

    async fn erase_member(&self, write: &mut Write, erasure: &Erasure<'_>) -> Result<()> {
        jishi_notifications::erase_inbox(write, erasure.member_id).await
    }

    async fn finish_erasure(&self, app: &App, id: MemberId) {
        if let Err(error) = app.notifications.erase_actor(id).await {
            tracing::warn!(%error, "the notifications that name an erased member are left to the nightly job");
        }
    }
}
