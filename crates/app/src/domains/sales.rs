//! Shops, sales and orders.

use std::sync::Arc;

use jishi_kernel::message::CatalogueEntry;
use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{Actor, MemberId, Result, boxed};
use jishi_platform::Write;
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::reconcile::Reconciliation;
use jishi_sales::Payment;

use crate::domain::{Domain, Erasure, MemberTable, OnErasure, OnExport, ReconcileContext};
use crate::export_field::ExportField;
use crate::services::Services;
use crate::{App, handles, vouchers};

pub struct SalesDomain;

#[boxed]
impl Domain for SalesDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[
            jishi_sales::MIGRATION,
            jishi_sales::BUYER_LIMITS,
            jishi_sales::ORDER_KEYS,
            jishi_sales::VOUCHERS,
            jishi_sales::OWN_FIELDS,
        ]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[
            MemberTable {
                name: "sales_order",
                columns: &["member_id", "live_member_id"],
                export: OnExport::Field("orders"),
                erasure: OnErasure::Kept(
                    "The accounts must still add up, and an order names the member only by id",
                ),
            },
            MemberTable {
                name: "sales_carried_usage",
                columns: &["member_id"],
                export: OnExport::Omitted("It counts an earlier member's orders toward a limit"),
                erasure: OnErasure::Kept("It holds only counts, which limit a sale"),
            },
            MemberTable {
                name: "sales_former_buyer",
                columns: &["member_id"],
                export: OnExport::Omitted("It repeats counts of the member's orders"),
                erasure: OnErasure::Cleared(
                    "The id, in sales that can still take orders. A keyed hash of the phone stays",
                ),
            },
            MemberTable {
                name: "sales_gate_return",
                columns: &["member_id"],
                export: OnExport::Omitted("It is pending work on an order"),
                erasure: OnErasure::Kept("It holds only ids, and is deleted when the unit is back in Redis"),
            },
            MemberTable {
                name: "sales_erasure",
                columns: &["member_id"],
                export: OnExport::Omitted("It exists only after an erasure"),
                erasure: OnErasure::Kept("It holds only ids, and a job deletes it"),
            },
        ]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        jishi_sales::errors::CATALOGUE
    }

    async fn subscribe(&self, _: &Services) -> Result<()> {
        Ok(())
    }

    fn jobs(&self, services: &Services) -> Vec<Job> {
        services.sales.jobs()
    }

    async fn reconcile(&self, context: &ReconcileContext<'_>, run: &mut Reconciliation) -> Result<()> {
        jishi_sales::reconcile(context.platform, vouchers::points_held_by, run).await
    }

    async fn export_member(&self, app: &Arc<App>, _: &Actor, id: MemberId) -> Result<Vec<ExportField>> {
        Ok(vec![
            ExportField::paged(
                "orders",
                app,
                move |app, page| async move { app.sales.orders_of(id, page).await },
            ),
            ExportField::paged("payments", app, move |app, page| payments_of(app, id, page)),
        ])
    }

    async fn erase_member(&self, write: &mut Write, erasure: &Erasure<'_>) -> Result<()> {
        let now = write.now();
        let status = erasure.profile.profile.fields.status;
        let handle_hashes = handles::release_all(write, erasure.member_id, status, now).await?;
        erasure.orders.begin(write, &handle_hashes, now).await
    }

    async fn finish_erasure(&self, app: &App, id: MemberId) {
        app.sales.close_orders_after_erasure(id).await;
    }
}

/// The payments for one page of the member's orders.
async fn payments_of(app: Arc<App>, id: MemberId, page: PageRequest) -> Result<Page<Payment>> {
    let orders = app.sales.orders_of(id, page).await?;
    Ok(Page { items: app.sales.payments_for(&orders.items).await?, next_cursor: orders.next_cursor })
}
