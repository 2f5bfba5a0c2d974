//! Places every member in the tier that their points reach: each night, and after a change of the thresholds.

use std::sync::Arc;

use jiff::tz::TimeZone;
use jishi_kernel::{Id, MemberId, Result};
use jishi_platform::cache::Invalidation;
use jishi_platform::db::retrying;
use jishi_platform::documents::Versioned;
use jishi_platform::jobs::{Job, Schedule};
use jishi_platform::{bulk, outbox};

use crate::account::Account;
use crate::ledger::Ledger;
use crate::rules::model::Rules;
use crate::store;

pub const JOB_NAME: &str = "points.recompute_tiers";
const NIGHTLY_HOUR: i8 = 2;
const ACCOUNTS_PER_CHUNK: usize = 512;

pub fn nightly_job(ledger: Arc<Ledger>, zone: TimeZone) -> Job {
    Job::new(JOB_NAME, Schedule::Daily { hour: NIGHTLY_HOUR, zone }, move |_| {
        let ledger = ledger.clone();
        async move { ledger.recompute_tiers().await }
    })
}

impl Ledger {
    /// An edit cannot restart a job that is running, so the job itself checks whether the rules have changed.
    async fn recompute_tiers(&self) -> Result<()> {
        let mut applied_version = None;
        loop {
            let rules = Versioned::<Rules>::load_or_default(Some(&self.platform.db)).await?;
            if applied_version == Some(rules.version) {
                return Ok(());
            }
            self.update_all_tiers(&rules).await?;
            applied_version = Some(rules.version);
        }
    }

    /// Locks only the accounts that seem to change.
    async fn update_all_tiers(&self, rules: &Rules) -> Result<()> {
        let mut last = Some(0);
        while let Some(after) = last {
            let accounts: Vec<Account> =
                self.platform.db.all(store::select_accounts_after(after, ACCOUNTS_PER_CHUNK)).await?;
            let misplaced =
                accounts.iter().filter(|account| account.tier_level != rules.level_for(&account.totals));
            let ids: Vec<_> = misplaced.map(|account| account.member_id).collect();
            let mut waiting = ids.as_slice();
            while !waiting.is_empty() {
                let (step, rest) = waiting.split_at(bulk::step_rows(waiting.len()));
                retrying(|| self.update_tiers(step)).await?;
                waiting = rest;
                // A backlog of unnumbered events would hold up other invalidations.
                outbox::number_committed(&self.platform).await?;
            }
            last = accounts.last().map(|account| account.member_id.get());
        }
        Ok(())
    }

    async fn update_tiers(&self, ids: &[MemberId]) -> Result<()> {
        let mut write = self.platform.write().await?;
        let rules = self.rules.lock_shared(&mut write).await?;
        let mut moved = Vec::new();
        for mut account in
            write.all::<Account>(store::select_accounts(ids.iter().copied()).for_update()).await?
        {
            account.increment_version(self.platform.clock.now());
            if let Some(event) = account.move_to(rules.level_for(&account.totals), &rules) {
                write.emit(event);
                write.invalidate(Invalidation::of(&account));
                moved.push(account);
            }
        }
        write.replace_rows::<Account>(&moved).await?;
        write.commit().await
    }
}
