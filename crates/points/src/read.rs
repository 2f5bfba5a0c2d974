//! Balances and single entries. The crate `app` checks whether the caller may read them.

use std::collections::HashMap;
use std::ops::Deref;

use jishi_kernel::{EntryId, Language, MemberId, Result, boxed};
use jishi_platform::db::Reader;
use serde::Serialize;

use utoipa::ToSchema;

use crate::account::Account;
use crate::entry::{Entry, Kind};
use crate::expiry::NextExpiry;
use crate::posting::reversal_source;
use crate::rules::model::Tier;
use crate::{Points, errors, store};

/// Counts only the entries that are settled.
#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[schema(as = Points)]
pub struct Summary {
    pub balance: i64,
    pub lifetime_earned: i64,
    /// If an award was taken back after it had been spent: what is still to be collected.
    pub owed: Option<i64>,
    /// If points expire, and the balance is not 0: the next that will.
    pub next_expiry: Option<NextExpiry>,
    pub tier: Tier,
    /// Unless the tier is the highest.
    pub next_tier: Option<Tier>,
    /// The days in a row with a check-in, up to today or yesterday.
    pub streak_days: i64,
    pub has_checked_in_today: bool,
}

impl Summary {
    pub fn with_titles(self, language: Language) -> Self {
        Self {
            tier: self.tier.with_title(language),
            next_tier: self.next_tier.map(|tier| tier.with_title(language)),
            ..self
        }
    }
}

#[boxed]
impl Points {
    pub(crate) async fn account(&self, member_id: MemberId) -> Result<Account> {
        let empty = || Account::empty(member_id, self.platform.clock.now());
        Ok(self.accounts.get(member_id).await?.map_or_else(empty, |account| Account::clone(&account)))
    }

    /// Whether the member's tier has at least this `level`.
    pub async fn has_tier(&self, member_id: MemberId, level: i64) -> Result<bool> {
        let rules = self.ledger.rules.get();
        let reaches =
            |account: Option<&Account>| account.map_or(1, |account| account.current_level(&rules)) >= level;
        if reaches(self.accounts.get(member_id).await?.as_deref().map(Deref::deref)) {
            return Ok(true);
        }
        // The cache may not yet show a credit that was queued, or that another instance stored.
        let stored: Option<Account> = self.platform.db.one(store::select_accounts([member_id])).await?;
        Ok(reaches(stored.as_ref()))
    }

    pub async fn summary(&self, member_id: MemberId) -> Result<Summary> {
        let account = self.account(member_id).await?;
        let rules = self.ledger.rules.get();
        let today = self.today();
        let tier = rules.tier(account.current_level(&rules));
        let totals = account.totals;
        let expiry = self.ledger.expiry(&rules);
        Ok(Summary {
            // The job may not have reached this account yet.
            balance: expiry.spendable(&totals),
            next_expiry: expiry.next(&totals),
            lifetime_earned: totals.lifetime_earned,
            owed: Some(totals.owed).filter(|owed| *owed > 0),
            next_tier: rules.tiers.iter().find(|next| next.level > tier.level).cloned(),
            tier: tier.clone(),
            streak_days: totals.streak_on(today),
            has_checked_in_today: totals.checked_in_on >= Some(today),
        })
    }

    /// For a duplicate, the entry that counted: whoever polls wants to know whether their request did.
    pub async fn entry(&self, member_id: MemberId, id: EntryId) -> Result<Entry> {
        match self.find_entry(member_id, id).await? {
            Entry { duplicate_of: Some(first), .. } => self.find_entry(member_id, first).await,
            entry => Ok(entry),
        }
    }

    /// Those of `entries` that have been undone, each with the kind of the entry that undid it.
    pub async fn undone_among(&self, entries: &[Entry]) -> Result<HashMap<EntryId, Kind>> {
        let reversible = entries.iter().filter(|entry| entry.is_reversible());
        let sources = reversible.map(|entry| (entry.member_id, reversal_source(&entry.source))).collect();
        let reversals = store::by_source(&mut Reader::Peeking(Some(&self.platform.db)), sources).await?;
        Ok(reversals.values().filter_map(|reversal| Some((reversal.reverses?, reversal.kind))).collect())
    }

    async fn find_entry(&self, member_id: MemberId, id: EntryId) -> Result<Entry> {
        let stored = || self.platform.db.one(store::select_entry(member_id, id));
        if let Some(entry) = stored().await? {
            return Ok(entry);
        }
        match self.write_behind.find_queued(member_id, id).await? {
            // The entry may have been settled and removed from Redis between the two reads.
            None => stored().await?.ok_or_else(errors::no_entry),
            Some(queued) => Ok(queued),
        }
    }
}
