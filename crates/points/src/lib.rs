//! Points and tiers: a ledger for each member, and what follows from it.
//!
//! Every write is a `Posting`. A `PostingBatch` decides several of them against the accounts that a transaction has
//! locked, whichever way they came: directly, through Redis, from an event, an import or another domain.

mod account;
mod batch;
mod calendar;
mod earning;
mod entry;
mod erasure;
pub mod errors;
mod expiry;
mod expiry_job;
pub mod export;
pub mod former_members;
mod import;
mod ledger;
mod lots;
mod month;
mod post_awards;
mod posting;
mod predecessors;
mod read;
mod reconcile;
mod rules;
mod spending;
mod statement;
mod store;
mod sweep;
mod tiers;
mod titles;
mod totals;
mod write;
mod write_behind;

use std::sync::Arc;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jishi_kernel::{Result, boxed};
use jishi_platform::batcher::Batcher;
use jishi_platform::cache::Cache;
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::{Platform, migration};

use crate::account::Account;
pub use crate::calendar::{Calendar, CalendarQuery};
pub use crate::earning::{Awards, EarningTrigger};
pub use crate::entry::{Entry, Kind, Rejection, Status};
pub use crate::erasure::erase;
pub use crate::expiry::NextExpiry;
pub use crate::import::OpeningBalances;
pub use crate::ledger::Ledger;
pub use crate::posting::MAX_POINTS;

pub use crate::read::Summary;
pub use crate::reconcile::reconcile;
pub use crate::rules::edit::RulesView;
pub use crate::rules::model::{
    CheckInRule, ExpiryRule, OrderRule, PostRule, ProfileRule, Rules, Tier, TierBasis, tier_title,
};
pub use crate::rules::patch::RulesPatch;
pub use crate::spending::{OrderLedger, OrderPoints, Spending, order_ledger};
pub use crate::statement::EntryQuery;
pub use crate::write::{CheckIn, NewEntry, Receipt};
use crate::write_behind::queue::WriteBehind;

pub const MIGRATION: Migration = migration!("0005_points");
pub const OWED: Migration = migration!("0016_points_owed");
pub const FORMER_MEMBERS: Migration = migration!("0023_points_former_members");
pub const EXPIRY: Migration = migration!("0031_points_expiry");
pub const LEDGER_IN_ORDER_OF_WRITING: Migration = migration!("0044_ledger_in_order_of_writing");

#[derive(Clone, Debug)]
pub struct Settings {
    pub time_zone: TimeZone,
    pub is_write_behind: bool,
}

pub struct Points {
    platform: Platform,
    zone: TimeZone,
    accounts: Cache<Account>,
    ledger: Arc<Ledger>,
    direct: Batcher<Ledger>,
    write_behind: WriteBehind,
}

#[boxed]
impl Points {
    /// Starts the tasks that settle postings, and sets the mode for every instance.
    pub async fn start(platform: &Platform, settings: Settings) -> Result<Arc<Self>> {
        let ledger = Ledger::open_in_zone(platform, settings.time_zone.clone()).await?;
        Ok(Arc::new(Self {
            platform: platform.clone(),
            zone: settings.time_zone,
            accounts: platform.caches.of(),
            write_behind: WriteBehind::start(platform, ledger.clone(), settings.is_write_behind).await?,
            direct: Batcher::start(platform, ledger.clone()),
            ledger,
        }))
    }

    pub fn jobs(&self) -> Vec<Job> {
        vec![
            tiers::nightly_job(self.ledger.clone(), self.zone.clone()),
            expiry_job::nightly_job(&self.ledger),
            former_members::cleanup_job(),
        ]
    }

    fn today(&self) -> Date {
        self.platform.clock.now().date_in(&self.zone)
    }
}
