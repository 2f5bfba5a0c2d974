//! Places every member in the tier that their points reach: each night, and after a change of the thresholds.

use std::sync::Arc;

use jiff::tz::TimeZone;
use jishi_kernel::{Id, MemberId, Result};
use jishi_platform::cache::Invalidation;
use jishi_platform::db::retrying;
use jishi_platform::documents::Edition;
use jishi_platform::jobs::{Job, Schedule};
use jishi_platform::{bulk, outbox};

use crate::account::Account;
use crate::rules::Rules;
use crate::{Ledger, store};

pub const JOB_NAME: &str = "points.recompute_tiers";
const NIGHTLY_HOUR: i8 = 2;
const ACCOUNTS_PER_CHUNK: usize = 512;

pub fn nightly(ledger: Arc<Ledger>, zone: TimeZone) -> Job {
    Job::new(JOB_NAME, Schedule::Daily { hour: NIGHTLY_HOUR, zone }, move |_| {
        let ledger = ledger.clone();
        async move { ledger.recompute_tiers().await }
    })
}

impl Ledger {
    /// An edit cannot restart a job that is running, so the job itself looks whether the rules have changed.
    async fn recompute_tiers(&self) -> Result<()> {
        let mut applied_version = None;
        loop {
            let rules = Edition::<Rules>::peek(Some(&self.platform.db)).await?;
            if applied_version == Some(rules.version) {
                return Ok(());
            }
            self.place_all(&rules).await?;
            applied_version = Some(rules.version);
        }
    }

    /// Locks only the accounts that seem to change.
    async fn place_all(&self, rules: &Rules) -> Result<()> {
        let mut last = Some(0);
        while let Some(after) = last {
            let accounts: Vec<Account> =
                self.platform.db.all(store::select_accounts_after(after, ACCOUNTS_PER_CHUNK)).await?;
            let misplaced =
                accounts.iter().filter(|account| account.tier_level != rules.level_for(&account.standing));
            let ids: Vec<_> = misplaced.map(|account| account.member_id).collect();
            let mut waiting = ids.as_slice();
            while !waiting.is_empty() {
                let (step, rest) = waiting.split_at(bulk::step_rows(waiting.len()));
                retrying(|| self.place(step)).await?;
                waiting = rest;
                // A backlog of unnumbered events would hold up other invalidations.
                outbox::number_committed(&self.platform).await?;
            }
            last = accounts.last().map(|account| account.member_id.get());
        }
        Ok(())
    }

    async fn place(&self, ids: &[MemberId]) -> Result<()> {
        let mut write = self.platform.write().await?;
        let rules = self.rules.pin(&mut write).await?;
        let mut moved = Vec::new();
        for mut account in
            write.all::<Account>(store::select_accounts(ids.iter().copied()).for_update()).await?
        {
            account.touch(self.platform.clock.now());
            if let Some(event) = account.move_to(rules.level_for(&account.standing), &rules) {
                write.emit(event.invalidating(Invalidation::of(&account)));
                moved.push(account);
            }
        }
        store::replace_accounts(&mut write, &moved).await?;
        write.commit().await
    }
}
