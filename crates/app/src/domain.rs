//! What each domain must provide. No method has a default, so a new domain cannot forget one.

use std::sync::Arc;

use jishi_kernel::message::CatalogueEntry;
use jishi_kernel::{Actor, MemberId, Result, boxed};
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::reconcile::Reconciliation;
use jishi_platform::{Platform, Write};
use jishi_profiles::{LockedProfile, Profiles};

use crate::App;
use crate::export_field::ExportField;
use crate::services::Services;
use crate::settings::Settings;

/// An implementation has no state, because the migrations run before any service is started.
#[boxed]
pub(crate) trait Domain: Sync {
    /// In any order. Those of all domains are applied in the order of their numbers.
    fn migrations(&self) -> &'static [Migration];

    /// Each of its tables that has a column with a member's id. A test compares them with the database.
    fn member_tables(&self) -> &'static [MemberTable];

    /// The `CATALOGUE` of its `errors.rs`.
    fn messages(&self) -> &'static [CatalogueEntry];

    /// Starts its subscribers to events.
    async fn subscribe(&self, services: &Services) -> Result<()>;

    fn jobs(&self, services: &Services) -> Vec<Job>;

    /// Checks each value that it stores twice. `jishi reconcile` also calls this, with no server running.
    async fn reconcile(&self, context: &ReconcileContext<'_>, run: &mut Reconciliation) -> Result<()>;

    /// Its fields of the member's download. `actor` is that member.
    async fn export_member(&self, app: &Arc<App>, actor: &Actor, id: MemberId) -> Result<Vec<ExportField>>;

    /// Its step in the erasure's transaction, which may be retried. The profile is locked.
    async fn erase_member(&self, write: &mut Write, erasure: &Erasure<'_>) -> Result<()>;

    /// Runs after the commit, for work that is too large for one transaction. A job must finish what it leaves.
    async fn finish_erasure(&self, app: &App, id: MemberId);
}

pub(crate) struct ReconcileContext<'a> {
    pub platform: &'a Platform,
    pub profiles: &'a Profiles,
    pub settings: &'a Settings,
}

pub(crate) struct Erasure<'a> {
    pub member_id: MemberId,
    pub actor: &'a Actor,
    /// An operator's. A member gives none.
    pub reason: Option<&'a str>,
    pub profile: &'a LockedProfile,
    /// What sales read from Redis before the transaction began.
    pub orders: &'a jishi_sales::Erasure,
}

/// How the rows that name a member are exported and erased.
#[derive(Clone, Copy, Debug)]
pub struct MemberTable {
    pub name: &'static str,
    /// Those that hold a member's id, or a caller such as `member:7`.
    pub columns: &'static [&'static str],
    pub export: OnExport,
    pub erasure: OnErasure,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OnExport {
    /// In this field of the download.
    Field(&'static str),
    /// With the reason.
    Omitted(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OnErasure {
    /// No row holds the id afterwards.
    Deleted,
    /// Rows may keep the id, but lose their personal data. The text says what goes.
    Cleared(&'static str),
    /// With the reason.
    Kept(&'static str),
}
