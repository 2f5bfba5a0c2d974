//! Balances and statements. Whether the caller may read them is known to the app.

use jishi_kernel::input::{Field, Problems};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, PageRequest};
use jishi_kernel::{EntryId, Error, MemberId, Result};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::account::Account;
use crate::entry::Status;
use crate::rules::Tier;
use crate::{Entry, Kind, Points, store};

/// Of what is settled.
#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[schema(as = Points)]
pub struct Summary {
    pub balance: i64,
    pub lifetime_earned: i64,
    /// If an award was taken back after it had been spent: what is still to be collected.
    pub owed: Option<i64>,
    pub tier: Tier,
    /// Unless the tier is the highest.
    pub next_tier: Option<Tier>,
    /// The days in a row with a check-in, up to today or yesterday.
    pub streak_days: i64,
    pub has_checked_in_today: bool,
}

#[derive(Debug, Deserialize)]
pub struct EntryQuery {
    #[serde(default)]
    status: Field<Status>,
    #[serde(default)]
    kind: Field<Kind>,
    #[serde(flatten)]
    page: PageQuery,
}

impl Points {
    pub(crate) async fn account(&self, member_id: MemberId) -> Result<Account> {
        let blank = || Account::blank(member_id, self.platform.clock.now());
        Ok(self.accounts.get(member_id).await?.map_or_else(blank, |account| Account::clone(&account)))
    }

    pub async fn summary(&self, member_id: MemberId) -> Result<Summary> {
        let account = self.account(member_id).await?;
        let (rules, today) = (self.ledger.rules.get(), self.today());
        let tier = rules.tier(account.current_level(&rules));
        let standing = account.standing;
        Ok(Summary {
            balance: standing.balance,
            lifetime_earned: standing.lifetime_earned,
            owed: Some(standing.owed).filter(|owed| *owed > 0),
            next_tier: rules.tiers.iter().find(|next| next.level > tier.level).cloned(),
            tier: tier.clone(),
            streak_days: standing.streak_on(today),
            has_checked_in_today: standing.checked_in_on >= Some(today),
        })
    }

    /// Newest first.
    pub async fn statement(&self, member_id: MemberId, query: EntryQuery) -> Result<Page<Entry>> {
        let mut problems = Problems::default();
        let status = problems.optional_with("status", query.status, Ok).unwrap_or(Status::Settled);
        let kind = problems.optional_with("kind", query.kind, Ok);
        let page = query.page.collect(MAX_LIMIT, &mut problems);
        problems.finish()?;
        let entries =
            self.platform.db.all(store::select_statement(member_id, Some(status), kind, &page)).await?;
        Ok(page.page(entries, |entry: &Entry| entry.number))
    }

    /// For the member's download of their data.
    pub async fn entries_of(&self, member_id: MemberId, page: PageRequest) -> Result<Page<Entry>> {
        let entries = self.platform.db.all(store::select_statement(member_id, None, None, &page)).await?;
        Ok(page.page(entries, |entry: &Entry| entry.number))
    }

    /// For a duplicate, the entry that counted: whoever polls wants to know whether their request did.
    pub async fn entry(&self, member_id: MemberId, id: EntryId) -> Result<Entry> {
        match self.find_entry(member_id, id).await? {
            Entry { duplicate_of: Some(first), .. } => self.find_entry(member_id, first).await,
            entry => Ok(entry),
        }
    }

    async fn find_entry(&self, member_id: MemberId, id: EntryId) -> Result<Entry> {
        let stored = || self.platform.db.one(store::select_entry(member_id, id));
        if let Some(entry) = stored().await? {
            return Ok(entry);
        }
        match self.write_behind.find_queued(member_id, id).await? {
            // It may have been settled and forgotten between the two looks.
            None => stored().await?.ok_or(Error::NotFound("no such entry".into())),
            Some(queued) => Ok(queued),
        }
    }
}
