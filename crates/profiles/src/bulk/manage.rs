//! Creating, cancelling and reading bulk edits.

use jishi_kernel::input::{Problems, Reason};
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, BulkEditId, Caller, Id, Permission, Result, boxed};
use jishi_platform::audit::Audit;
use jishi_platform::db::retrying;
use jishi_platform::idempotency::Idempotency;
use jishi_platform::jobs;

use super::model::{BulkEdit, BulkResult, BulkStatus};
use super::request::{BulkResultQuery, NewBulkEdit};
use super::{JOB, store};
use crate::{Profiles, errors};

#[boxed]
impl Profiles {
    pub async fn create_bulk_edit(
        &self,
        actor: &Actor,
        key: &Idempotency,
        new: NewBulkEdit,
    ) -> Result<BulkEdit> {
        actor.caller.require(Permission::EditMembers)?;
        let create = self.store_new_bulk_edit(actor, key, new);
        key.once(create, |created| self.read_bulk_edit(&actor.caller, created.id())).await
    }

    async fn store_new_bulk_edit(
        &self,
        actor: &Actor,
        key: &Idempotency,
        new: NewBulkEdit,
    ) -> Result<BulkEdit> {
        let (edit, member_ids) = new.check(self.platform.ids.next()?, actor, &self.context())?;
        if edit.filter.is_some() {
            self.reliable_filter(&edit).await?;
        }
        retrying(|| async {
            let mut write = self.platform.write().await?;
            key.record(&mut write, edit.id.get()).await?;
            write.insert_row(&edit).await?;
            store::add_members(&mut write, &edit, &member_ids).await?;
            jobs::make_due(&mut write, JOB, edit.created_at).await?;
            write.audit(audit(actor, "bulk_edit.ordered", edit.id));
            write.commit().await
        })
        .await?;
        Ok(edit)
    }

    /// What is done stays done, and the other members stay `pending`.
    pub async fn cancel_bulk_edit(&self, actor: &Actor, id: BulkEditId, reason: Reason) -> Result<BulkEdit> {
        actor.caller.require(Permission::EditMembers)?;
        let reason = reason.check()?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let edit: BulkEdit =
                write.one(store::select(id).for_update()).await?.ok_or_else(errors::no_bulk_edit)?;
            if matches!(edit.status, BulkStatus::Finished | BulkStatus::Cancelled) {
                return Ok(edit);
            }
            let edit = BulkEdit {
                status: BulkStatus::Cancelled,
                detail: Some(reason.clone()),
                updated_at: self.platform.clock.now(),
                ..edit
            };
            store::save_progress(&mut write, &edit).await?;
            write.audit(audit(actor, "bulk_edit.cancelled", id));
            write.commit().await.map(|()| edit)
        })
        .await
    }

    pub async fn read_bulk_edit(&self, caller: &Caller, id: BulkEditId) -> Result<BulkEdit> {
        caller.require(Permission::EditMembers)?;
        self.platform.db.one(store::select(id)).await?.ok_or_else(errors::no_bulk_edit)
    }

    /// Newest first.
    pub async fn list_bulk_edits(&self, caller: &Caller, query: PageQuery) -> Result<Page<BulkEdit>> {
        caller.require(Permission::EditMembers)?;
        let page = query.check(STAFF_MAX_LIMIT)?;
        Ok(page.page(self.platform.db.all(store::select_page(&page)).await?, |edit: &BulkEdit| edit.id.get()))
    }

    pub async fn list_bulk_results(
        &self,
        caller: &Caller,
        id: BulkEditId,
        query: BulkResultQuery,
    ) -> Result<Page<BulkResult>> {
        self.read_bulk_edit(caller, id).await?;
        let mut problems = Problems::default();
        let outcome = problems.optional("outcome", query.outcome);
        let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish()?;
        let results = self
            .platform
            .db
            .all(store::select_results(id, outcome, page.last.unwrap_or(0), page.rows_to_fetch()))
            .await?;
        Ok(page.page(results, |result: &BulkResult| result.member_id.get()))
    }
}

/// The reason is in the record of each member, where an erasure finds it.
fn audit(actor: &Actor, action: &str, id: BulkEditId) -> Audit {
    Audit::new(actor, action, format!("bulk-edits/{id}"))
}
