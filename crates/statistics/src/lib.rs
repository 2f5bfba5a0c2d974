//! The business's numbers, in tables with a row for each day.
//!
//! A subscriber adds each event once. What happened before the first start is counted from the domains' tables, which
//! this crate reads and never writes. Every write here holds the lock of that subscriber's cursor.

mod backfill;
mod count;
mod counts;
mod daily_table;
mod day_number;
pub mod errors;
mod lock;
mod read;
mod reconcile;
mod start;
mod tally;

use std::sync::Arc;

use jiff::tz::TimeZone;
use jishi_kernel::{MemberId, Result, boxed};
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::{Platform, migration, outbox};

use crate::count::events::EventCounter;
pub use crate::count::member_rows::MemberActivity;
use crate::count::visits::Visits;
pub use crate::counts::{ContentCounts, OrderCounts, PointsCounts};
pub use crate::read::days::{DailyStatistics, DayStatistics};
pub use crate::read::export::StatisticsExport;
pub use crate::read::funnels::SaleFunnel;
pub use crate::read::query::{FunnelQuery, MAX_DAYS, PeriodQuery, ShopPageQuery, ShopPeriodQuery};
pub use crate::read::takings::{ShopDayTakings, ShopTakings};
pub use crate::reconcile::reconcile;

pub const MIGRATION: Migration = migration!("0041_statistics");

pub struct Statistics {
    platform: Platform,
    zone: TimeZone,
    visits: Arc<Visits>,
}

#[boxed]
impl Statistics {
    pub fn new(platform: &Platform, zone: TimeZone) -> Arc<Self> {
        let visits = Arc::new(Visits::new(platform.clock.clone(), zone.clone()));
        Arc::new(Self { platform: platform.clone(), zone, visits })
    }

    /// Starts counting. Call it after the other subscribers have started: the first time, it numbers the waiting
    /// events, and a new subscriber skips those that have a number.
    pub async fn subscribe(&self) -> Result<()> {
        let platform = &self.platform;
        let is_first_start = start::load(&platform.db).await?.is_none();
        // The backfill counts what these events tell of.
        while is_first_start && outbox::number_committed(platform).await? {}
        outbox::subscribe(platform, EventCounter(self.zone.clone())).await?;
        if is_first_start {
            backfill::begin(platform, &self.zone).await?;
        }
        platform.tasks.spawn(self.visits.clone().store_periodically(platform.clone()));
        Ok(())
    }

    pub fn jobs(&self) -> Vec<Job> {
        vec![backfill::job(self.zone.clone())]
    }

    /// Counts the member as active today. It does no I/O.
    pub fn record_visit(&self, member_id: MemberId) {
        self.visits.record(member_id);
    }

    /// For the member's download.
    pub async fn activity_of(&self, member_id: MemberId) -> Result<MemberActivity> {
        count::member_rows::activity_of(&self.platform.db, member_id).await
    }
}
