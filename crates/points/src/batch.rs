//! The accounts that a transaction has locked, and the entries, events and audit records of its postings.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use jishi_kernel::{MemberId, Result, Timestamp};
use jishi_platform::Write;
use jishi_platform::audit::Audit;
use jishi_platform::cache::Invalidation;
use jishi_platform::db::Reader;
use jishi_platform::documents::Versioned;
use jishi_platform::outbox::NewEvent;
use serde_json::json;

use crate::account::{self, Account};
use crate::entry::{Entry, Kind, Rejection, Status};
use crate::posting::{Posting, Refusal, check_limits};
use crate::rules::model::Rules;
use crate::store;

pub struct PostingBatch {
    rules: Arc<Versioned<Rules>>,
    now: Timestamp,
    accounts: BTreeMap<MemberId, LockedAccount>,
    /// The entries whose sources the batch names.
    entries_by_source: HashMap<(MemberId, String), Entry>,
    new_entries: Vec<Entry>,
    audits: Vec<Audit>,
}

struct LockedAccount {
    account: Account,
    is_stored: bool,
    /// Empty while the account is unchanged.
    events: Vec<NewEvent>,
}

impl PostingBatch {
    /// Locks the accounts of the postings, and those of `other_members`, whose postings are not known yet.
    pub async fn open(
        reader: &mut Reader<'_>,
        postings: &[Posting],
        other_members: &[MemberId],
        rules: Arc<Versioned<Rules>>,
        now: Timestamp,
    ) -> Result<Self> {
        let mut batch = Self {
            rules,
            now,
            accounts: BTreeMap::new(),
            entries_by_source: HashMap::new(),
            new_entries: Vec::new(),
            audits: Vec::new(),
        };
        if postings.is_empty() && other_members.is_empty() {
            return Ok(batch);
        }
        let members = postings.iter().map(|posting| posting.member_id).chain(other_members.iter().copied());
        for account in reader.all::<Account>(store::select_accounts(members)).await? {
            batch
                .accounts
                .insert(account.member_id, LockedAccount { account, is_stored: true, events: Vec::new() });
        }
        let sources = postings
            .iter()
            .flat_map(|posting| posting.sources().map(|source| (posting.member_id, source.to_owned())));
        batch.load(reader, sources.collect()).await?;
        let duplicates = postings.iter().filter(|posting| batch.other_copy_of(posting).is_some());
        let sources = duplicates.map(|posting| (posting.member_id, posting.source_as_duplicate())).collect();
        batch.load(reader, sources).await?;
        Ok(batch)
    }

    /// Reads the entries that have these sources, for [`Self::find`].
    pub async fn load(
        &mut self,
        reader: &mut Reader<'_>,
        mut sources: Vec<(MemberId, String)>,
    ) -> Result<()> {
        // Without an account there are no entries. If one is created meanwhile, `save` fails and is retried.
        sources.retain(|(member_id, _)| self.accounts.contains_key(member_id));
        self.entries_by_source.extend(store::by_source(reader, sources).await?);
        Ok(())
    }

    /// With the postings so far.
    pub fn account(&self, member_id: MemberId) -> Option<&Account> {
        self.accounts.get(&member_id).map(|locked| &locked.account)
    }

    pub fn find(&self, member_id: MemberId, source: &str) -> Option<&Entry> {
        self.entries_by_source.get(&(member_id, source.to_owned()))
    }

    /// After a fault of Redis, one source can be queued twice under two ids. This is the entry of the other copy.
    fn other_copy_of(&self, posting: &Posting) -> Option<&Entry> {
        self.earlier(posting).filter(|first| posting.ticket.is_some() && first.id != posting.id)
    }

    /// The entry that already has the posting's source.
    pub fn earlier(&self, posting: &Posting) -> Option<&Entry> {
        self.find(posting.member_id, &posting.source)
    }

    /// Returns the new entry, or the earlier one with the same source. A queued posting that is refused gets a rejected entry.
    pub fn post(&mut self, posting: &Posting) -> Result<Entry, Refusal> {
        let member_id = posting.member_id;
        let other_copy = self.other_copy_of(posting).cloned();
        let source =
            if other_copy.is_some() { posting.source_as_duplicate() } else { posting.source.clone() };
        if let Some(first) = self.find(member_id, &source) {
            return posting.replay(first);
        }
        let target = posting.sources().nth(1).and_then(|of| self.find(member_id, of)).cloned();
        let empty = || LockedAccount {
            account: Account::empty(member_id, self.now),
            is_stored: false,
            events: Vec::new(),
        };
        let Account { totals, is_erased, .. } = &self.accounts.entry(member_id).or_insert_with(empty).account;
        let mut entry = posting.draft(totals, &self.rules, target.as_ref(), self.now)?;
        entry.reason.take_if(|_| *is_erased);
        let (rejection, duplicate_of) = match (other_copy, check_limits(totals, &entry)) {
            (None, Ok(())) => return Ok(self.accept(posting, entry)),
            (None, Err(refusal)) if posting.ticket.is_none() => return Err(refusal),
            (None, Err(Refusal::CapExceeded)) => (Rejection::PointsCapExceeded, None),
            (None, Err(_)) => (Rejection::InsufficientPoints, None),
            (Some(first), _) if posting.replay(&first) == Err(Refusal::KeyReused) => {
                (Rejection::IdempotencyKeyReused, None)
            }
            (Some(first), _) => (Rejection::Duplicate, Some(first.id)),
        };
        let balance = totals.balance;
        let rejected = Entry {
            status: Status::Rejected,
            rejection: Some(rejection),
            duplicate_of,
            balance,
            source,
            ..entry
        };
        Ok(self.record(posting, rejected))
    }

    fn locked_account(&mut self, member_id: MemberId) -> &mut LockedAccount {
        self.accounts.get_mut(&member_id).expect("`post` has added the account")
    }

    /// Records an entry that applies, with the collection and the change of tier that follow from it.
    fn accept(&mut self, posting: &Posting, mut entry: Entry) -> Entry {
        let rules = self.rules.clone();
        let account = &self.locked_account(entry.member_id).account;
        let level_before = account.current_level(&rules);
        let collection = posting.collection(&entry, account.totals.owed);
        if let Some(collection) = &collection {
            entry.replied_balance = Some(collection.balance);
        }
        self.audit(posting, &entry);
        let entry = self.record(posting, entry);
        if let Some(collection) = collection {
            self.record(posting, collection);
        }

        let LockedAccount { account, events, .. } = self.locked_account(entry.member_id);
        let reached = rules.level_for(&account.totals);
        // Points that are taken back take their tier with them. Points that are spent keep it until the night.
        let level = if entry.earned < 0 { reached } else { reached.max(level_before) };
        events.extend(account.move_to(level, &rules));
        entry
    }

    fn record(&mut self, posting: &Posting, entry: Entry) -> Entry {
        let now = self.now;
        let LockedAccount { account, events, .. } = self.locked_account(entry.member_id);
        if events.is_empty() {
            account.increment_version(now);
        }
        account.totals.apply(&entry);
        // A late posting from a gate that Redis has lost must not overwrite the position of the newer gate.
        if let Some(ticket) = posting.ticket.filter(|ticket| ticket.gate.id >= account.gate.id) {
            account.gate = ticket.gate;
        }
        events.push(account.event_for(&entry));
        self.entries_by_source.insert((entry.member_id, entry.source.clone()), entry.clone());
        self.new_entries.push(entry.clone());
        entry
    }

    fn audit(&mut self, posting: &Posting, entry: &Entry) {
        let Some(author) = posting.author.as_ref().filter(|author| author.is_audited) else { return };
        let action = match entry.kind {
            Kind::Reversal => "points.reversed",
            Kind::Opening => "points.opened",
            _ => "points.adjusted",
        };
        let subject = account::subject(entry.member_id);
        self.audits.push(Audit {
            member_id: Some(entry.member_id),
            reason: entry.reason.clone(),
            before: json!({"balance": entry.balance - entry.amount}),
            after: json!({"balance": entry.balance, "entry_id": entry.id}),
            ..Audit::new(&author.into(), action, subject)
        });
    }

    pub async fn save(self, write: &mut Write) -> Result<()> {
        let mut new = Vec::new();
        let mut changed = Vec::new();
        for LockedAccount { account, is_stored, events } in self.accounts.into_values() {
            if events.is_empty() {
                continue;
            }
            for event in events {
                write.emit(event);
            }
            write.invalidate(Invalidation::of(&account));
            if is_stored { changed.push(account) } else { new.push(account) }
        }
        for audit in self.audits {
            write.audit(audit);
        }
        store::insert_accounts(write, &new).await?;
        write.replace_rows::<Account>(&changed).await?;
        write.insert_rows::<Entry>(&self.new_entries).await
    }
}
