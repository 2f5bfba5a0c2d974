//! WeChat Pay's trades. They name no member and no payer, so there is nothing to export or erase.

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
use crate::wechat::{errors, pay};

pub struct WechatDomain;

#[boxed]
impl Domain for WechatDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[pay::MIGRATION, pay::TRADE_NUMBERS]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        errors::CATALOGUE
    }

    async fn subscribe(&self, services: &Services) -> Result<()> {
        services.wechat_pay.serve().await
    }

    fn jobs(&self, _: &Services) -> Vec<Job> {
        Vec::new()
    }

    async fn reconcile(&self, context: &ReconcileContext<'_>, run: &mut Reconciliation) -> Result<()> {
        pay::reconcile(context.platform, &context.settings.wechat, run).await
    }

    async fn export_member(&self, _: &Arc<App>, _: &Actor, _: MemberId) -> Result<Vec<ExportField>> {
        Ok(Vec::new())
    }

    async fn erase_member(&self, _: &mut Write, _: &Erasure<'_>) -> Result<()> {
        Ok(())
    }

    async fn finish_erasure(&self, _: &App, _: MemberId) {}
}
