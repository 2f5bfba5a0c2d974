//! Reading takedowns.

use jishi_kernel::input::Problems;
use jishi_kernel::page::{Page, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Id, MemberId, Permission, Result, TakedownId, boxed};
use jishi_platform::db::Table;

use super::model::Takedown;
use super::request::TakedownQuery;
use super::store::TakedownRow;
use crate::Posts;
use crate::comment::errors;

#[boxed]
impl Posts {
    pub async fn read_takedown(&self, caller: &Caller, id: TakedownId) -> Result<Takedown> {
        caller.require(Permission::ReadContent)?;
        self.find_takedowns(&[id]).await?.pop().ok_or_else(errors::no_takedown)
    }

    /// Leaves out the ids that name nothing.
    pub async fn find_takedowns(&self, ids: &[TakedownId]) -> Result<Vec<Takedown>> {
        let rows: Vec<TakedownRow> =
            self.platform.db.all(TakedownRow::select().and_in(TakedownRow::ID, ids)).await?;
        Ok(rows.into_iter().map(Takedown::from).collect())
    }

    pub async fn list_takedowns(&self, caller: &Caller, query: TakedownQuery) -> Result<Page<Takedown>> {
        caller.require(Permission::ReadContent)?;
        let mut problems = Problems::default();
        let member_id = problems.optional("member_id", query.member_id);
        let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish()?;
        self.takedowns_of(member_id, page).await
    }

    /// Lists those of one member or of all, newest first.
    pub async fn takedowns_of(
        &self,
        member_id: Option<MemberId>,
        page: PageRequest,
    ) -> Result<Page<Takedown>> {
        let select = TakedownRow::select()
            .and_compare(TakedownRow::ID, "<", TakedownId::new(page.last.unwrap_or(i64::MAX)))
            .and_eq_if_some(TakedownRow::MEMBER_ID, member_id)
            .push(" ORDER BY id DESC LIMIT ?")
            .bind(page.rows_to_fetch());
        let rows: Vec<TakedownRow> = self.platform.db.all(select).await?;
        Ok(page.page(rows.into_iter().map(Takedown::from).collect(), |takedown| takedown.id.get()))
    }
}
