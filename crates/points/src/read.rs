//! Balances and statements. The crate `app` checks whether the caller may read them.

use jishi_kernel::input::{Field, Invalid, Problems, Request, one_of};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, PageRequest};
use jishi_kernel::{EntryId, MemberId, Result};
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::account::Account;
use crate::entry::{Entry, Kind, Status};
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
    pub tier: Tier,
    /// Unless the tier is the highest.
    pub next_tier: Option<Tier>,
    /// The days in a row with a check-in, up to today or yesterday.
    pub streak_days: i64,
    pub has_checked_in_today: bool,
}

#[derive(Debug, Request)]
#[request(query)]
pub struct EntryQuery {
    /// Only these
    kind: Field<Kind>,
    /// `settled`, which is the default, or `rejected`
    status: Field<StoredStatus>,
    #[request(flatten)]
    page: PageQuery,
}

const STORED_STATUSES: [Status; 2] = [Status::Settled, Status::Rejected];

jishi_kernel::field_type! {
    /// A queued entry is not in the database, so a statement cannot list it.
    struct StoredStatus: Status,
    read = read_stored_status,
    check = Ok,
    schema = json!({"type": "string", "enum": STORED_STATUSES}),
}

fn read_stored_status(json: Value) -> Result<Status, Invalid> {
    one_of(json, &STORED_STATUSES)
}

impl Points {
    pub(crate) async fn account(&self, member_id: MemberId) -> Result<Account> {
        let empty = || Account::empty(member_id, self.platform.clock.now());
        Ok(self.accounts.get(member_id).await?.map_or_else(empty, |account| Account::clone(&account)))
    }

    pub async fn summary(&self, member_id: MemberId) -> Result<Summary> {
        let account = self.account(member_id).await?;
        let rules = self.ledger.rules.get();
        let today = self.today();
        let tier = rules.tier(account.current_level(&rules));
        let totals = account.totals;
        Ok(Summary {
            balance: totals.balance,
            lifetime_earned: totals.lifetime_earned,
            owed: Some(totals.owed).filter(|owed| *owed > 0),
            next_tier: rules.tiers.iter().find(|next| next.level > tier.level).cloned(),
            tier: tier.clone(),
            streak_days: totals.streak_on(today),
            has_checked_in_today: totals.checked_in_on >= Some(today),
        })
    }

    /// Newest first.
    pub async fn statement(&self, member_id: MemberId, query: EntryQuery) -> Result<Page<Entry>> {
        let mut problems = Problems::default();
        let status = problems.optional("status", query.status).unwrap_or(Status::Settled);
        let kind = problems.optional("kind", query.kind);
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
            // The entry may have been settled and removed from Redis between the two reads.
            None => stored().await?.ok_or_else(errors::no_entry),
            Some(queued) => Ok(queued),
        }
    }
}
