//! The nightly recomputation of tiers, which applies demotions and changed thresholds.

use std::sync::Arc;

use jiff::tz::TimeZone;
use jishi_kernel::{Id, MemberId, Result};
use jishi_platform::cache::Invalidation;
use jishi_platform::db::retrying;
use jishi_platform::jobs::{Job, Schedule};
use jishi_platform::outbox;

use crate::account::Account;
use crate::{Ledger, store};

const NIGHTLY_HOUR: i8 = 2;
const ACCOUNTS_PER_CHUNK: usize = 512;

pub fn nightly(ledger: Arc<Ledger>, zone: TimeZone) -> Job {
    Job::new("points.recompute_tiers", Schedule::Daily { hour: NIGHTLY_HOUR, zone }, move |_| {
        let ledger = ledger.clone();
        async move { ledger.recompute_tiers().await }
    })
}

impl Ledger {
    /// Locks only the accounts that seem to change.
    async fn recompute_tiers(&self) -> Result<()> {
        let mut last = Some(0);
        while let Some(after) = last {
            let accounts: Vec<Account> =
                self.platform.db.all(store::select_accounts_after(after, ACCOUNTS_PER_CHUNK)).await?;
            let rules = self.rules.get();
            let misplaced =
                accounts.iter().filter(|account| account.tier_level != rules.level_for(&account.standing));
            let ids: Vec<_> = misplaced.map(|account| account.member_id).collect();
            if !ids.is_empty() {
                retrying(|| self.place(&ids)).await?;
                // A backlog of unnumbered events would hold up other invalidations.
                outbox::number_committed(&self.platform).await?;
            }
            last = accounts.last().map(|account| account.member_id.get());
        }
        Ok(())
    }

    async fn place(&self, ids: &[MemberId]) -> Result<()> {
        let (mut write, rules, mut moved) = (self.platform.write().await?, self.rules.get(), Vec::new());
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
