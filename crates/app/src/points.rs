//! Who may see and change a member's points, and the page that shows them with the profile.

use jishi_accounts::account::{self, Verification};
use jishi_kernel::input::{Field, Reason};
use jishi_kernel::page::Page;
use jishi_kernel::{Actor, Caller, EntryId, MemberId, Permission, Result, boxed};
use jishi_points::{Calendar, CalendarQuery, CheckIn, Entry, EntryQuery, NewEntry, Receipt, Summary};
use jishi_profiles::ProfileView;
use serde::Serialize;
use utoipa::ToSchema;

use crate::App;

#[derive(Serialize, ToSchema)]
pub struct Overview {
    pub profile: ProfileView,
    pub verification: Verification,
    pub points: Summary,
}

#[boxed]
impl App {
    pub async fn overview(&self, actor: &Actor, id: MemberId) -> Result<Overview> {
        actor.caller.require_self(id)?;
        let profile = self.profiles.require(id).await?;
        let (account, points) =
            tokio::try_join!(account::read(&self.platform, actor, id), self.points.summary(id))?;
        let profile = self.profiles.context().own_view(&profile);
        Ok(Overview { profile, verification: account.details.verification(), points })
    }

    pub async fn read_points(&self, caller: &Caller, id: MemberId) -> Result<Summary> {
        self.require_readable_points(caller, id).await?;
        self.points.summary(id).await
    }

    pub async fn list_points_entries(
        &self,
        caller: &Caller,
        id: MemberId,
        query: EntryQuery,
    ) -> Result<Page<Entry>> {
        self.require_readable_points(caller, id).await?;
        self.points.statement(id, query).await
    }

    pub async fn read_points_entry(&self, caller: &Caller, id: MemberId, entry_id: EntryId) -> Result<Entry> {
        self.require_readable_points(caller, id).await?;
        self.points.entry(id, entry_id).await
    }

    pub async fn post_points(
        &self,
        actor: &Actor,
        id: MemberId,
        key: Field<String>,
        new: NewEntry,
    ) -> Result<Receipt> {
        self.require_writable_points(&actor.caller, id).await?;
        self.points.post(actor, id, key, new).await
    }

    pub async fn reverse_points(
        &self,
        actor: &Actor,
        id: MemberId,
        entry_id: EntryId,
        reason: Reason,
    ) -> Result<Receipt> {
        self.require_writable_points(&actor.caller, id).await?;
        self.points.reverse(actor, id, entry_id, reason).await
    }

    pub async fn check_in(&self, caller: &Caller, id: MemberId) -> Result<CheckIn> {
        caller.require_self(id)?;
        self.points.check_in(id).await
    }

    pub async fn read_check_ins(
        &self,
        caller: &Caller,
        id: MemberId,
        query: CalendarQuery,
    ) -> Result<Calendar> {
        self.require_readable_points(caller, id).await?;
        self.points.calendar(id, query).await
    }

    async fn require_readable_points(&self, caller: &Caller, id: MemberId) -> Result<()> {
        caller.require_for(id, Permission::ReadPoints)?;
        self.profiles.require(id).await.map(drop)
    }

    /// A disabled member's points can still be corrected.
    async fn require_writable_points(&self, caller: &Caller, id: MemberId) -> Result<()> {
        caller.require(Permission::WritePoints)?;
        self.profiles.require(id).await?.fields.status.require_not_erased()
    }
}
