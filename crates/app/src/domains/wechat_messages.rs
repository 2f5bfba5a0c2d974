//! WeChat's subscribe messages. Their queue names no member, so there is nothing to export or erase.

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
use crate::wechat::messages::{self, WechatMessages};

pub struct WechatMessagesDomain;

#[boxed]
impl Domain for WechatMessagesDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[messages::MIGRATION]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        messages::errors::CATALOGUE
    }

    async fn subscribe(&self, services: &Services) -> Result<()> {
        services.wechat_messages.serve(&services.inboxes, services.time_zone()).await
    }

    fn jobs(&self, _: &Services) -> Vec<Job> {
        vec![WechatMessages::pruning()]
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
