//! The accounts that a transaction has locked, and all that a batch of postings makes of them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use jishi_kernel::{MemberId, Result, Timestamp};
use jishi_platform::Write;
use jishi_platform::audit::Audit;
use jishi_platform::cache::Invalidation;
use jishi_platform::db::Reader;
use jishi_platform::documents::Edition;
use jishi_platform::outbox::NewEvent;
use serde_json::json;

use crate::account::Account;
use crate::entry::{Entry, Kind, Rejection, Status};
use crate::posting::{Posting, Refusal, admit};
use crate::rules::Rules;
use crate::store;

pub struct Book {
    rules: Arc<Edition<Rules>>,
    now: Timestamp,
    accounts: BTreeMap<MemberId, Sheet>,
    /// The entries whose sources the batch names.
    known: HashMap<(MemberId, String), Entry>,
    new_entries: Vec<Entry>,
    audits: Vec<Audit>,
}

struct Sheet {
    account: Account,
    is_stored: bool,
    /// Empty while the account is unchanged.
    events: Vec<NewEvent>,
}

impl Book {
    /// Locks the accounts of the postings, and those of `other_members`, whose postings are not known yet.
    pub async fn open(
        reader: &mut Reader<'_>,
        postings: &[Posting],
        other_members: &[MemberId],
        rules: Arc<Edition<Rules>>,
        now: Timestamp,
    ) -> Result<Self> {
        let (accounts, known) = (BTreeMap::new(), HashMap::new());
        let mut book = Self { rules, now, accounts, known, new_entries: Vec::new(), audits: Vec::new() };
        if postings.is_empty() && other_members.is_empty() {
            return Ok(book);
        }
        let members = postings.iter().map(|posting| posting.member_id).chain(other_members.iter().copied());
        for account in reader.all::<Account>(store::select_accounts(members)).await? {
            book.accounts.insert(account.member_id, Sheet { account, is_stored: true, events: Vec::new() });
        }
        let sources = postings
            .iter()
            .flat_map(|posting| posting.sources().map(|source| (posting.member_id, source.to_owned())));
        book.load(reader, sources.collect()).await?;
        let duplicates = postings.iter().filter(|posting| book.rival_of(posting).is_some());
        let sources = duplicates.map(|posting| (posting.member_id, posting.source_as_duplicate())).collect();
        book.load(reader, sources).await?;
        Ok(book)
    }

    /// Reads the entries that have these sources, for [`Self::find`].
    pub async fn load(
        &mut self,
        reader: &mut Reader<'_>,
        mut sources: Vec<(MemberId, String)>,
    ) -> Result<()> {
        // Without an account there are no entries. One made meanwhile stops `save`, and the next try finds it.
        sources.retain(|(member_id, _)| self.accounts.contains_key(member_id));
        self.known.extend(store::by_source(reader, sources).await?);
        Ok(())
    }

    pub fn find(&self, member_id: MemberId, source: &str) -> Option<&Entry> {
        self.known.get(&(member_id, source.to_owned()))
    }

    /// The entry that has the source of a posting which was queued under an id of its own, after a fault of Redis.
    fn rival_of(&self, posting: &Posting) -> Option<&Entry> {
        self.earlier(posting).filter(|first| posting.ticket.is_some() && first.id != posting.id)
    }

    /// The entry that the posting's source has had.
    pub fn earlier(&self, posting: &Posting) -> Option<&Entry> {
        self.find(posting.member_id, &posting.source)
    }

    /// The posting's entry, which is an earlier one if its source has had one. A queued one's may be rejected.
    pub fn enter(&mut self, posting: &Posting) -> Result<Entry, Refusal> {
        let (member_id, rival) = (posting.member_id, self.rival_of(posting).cloned());
        let source = if rival.is_some() { posting.source_as_duplicate() } else { posting.source.clone() };
        if let Some(first) = self.find(member_id, &source) {
            return posting.replay(first);
        }
        let target = posting.sources().nth(1).and_then(|of| self.find(member_id, of)).cloned();
        let blank =
            || Sheet { account: Account::blank(member_id, self.now), is_stored: false, events: Vec::new() };
        let Account { standing, is_erased, .. } =
            &self.accounts.entry(member_id).or_insert_with(blank).account;
        let mut entry = posting.draft(standing, &self.rules, target.as_ref(), self.now)?;
        entry.reason.take_if(|_| *is_erased);
        let (rejection, duplicate_of) = match (rival, admit(standing, &entry)) {
            (None, Ok(())) => return Ok(self.accept(posting, entry)),
            (None, Err(refusal)) if posting.ticket.is_none() => return Err(refusal),
            (None, Err(Refusal::CapExceeded)) => (Rejection::PointsCapExceeded, None),
            (None, Err(_)) => (Rejection::InsufficientPoints, None),
            (Some(first), _) if posting.replay(&first) == Err(Refusal::KeyReused) => {
                (Rejection::IdempotencyKeyReused, None)
            }
            (Some(first), _) => (Rejection::Duplicate, Some(first.id)),
        };
        let (status, rejection, balance) = (Status::Rejected, Some(rejection), standing.balance);
        Ok(self.record(posting, Entry { status, rejection, duplicate_of, balance, source, ..entry }))
    }

    fn sheet(&mut self, member_id: MemberId) -> &mut Sheet {
        self.accounts.get_mut(&member_id).expect("enter has opened its sheet")
    }

    /// Records an entry that applies, with the collection and the change of tier that follow from it.
    fn accept(&mut self, posting: &Posting, mut entry: Entry) -> Entry {
        let rules = self.rules.clone();
        let account = &self.sheet(entry.member_id).account;
        let level_before = account.current_level(&rules);
        let collection = posting.collection(&entry, account.standing.owed);
        if let Some(collection) = &collection {
            entry.told_balance = Some(collection.balance);
        }
        self.audit(posting, &entry);
        let entry = self.record(posting, entry);
        if let Some(collection) = collection {
            self.record(posting, collection);
        }

        let Sheet { account, events, .. } = self.sheet(entry.member_id);
        let reached = rules.level_for(&account.standing);
        // Points that are taken back take their tier with them. Points that are spent keep it until the night.
        let level = if entry.earned < 0 { reached } else { reached.max(level_before) };
        events.extend(account.move_to(level, &rules));
        entry
    }

    fn record(&mut self, posting: &Posting, entry: Entry) -> Entry {
        let now = self.now;
        let Sheet { account, events, .. } = self.sheet(entry.member_id);
        if events.is_empty() {
            account.touch(now);
        }
        account.standing.apply(&entry);
        // A straggler from a gate that Redis has lost must not hide how far its successor is settled.
        if let Some(ticket) = posting.ticket.filter(|ticket| ticket.gate.id >= account.gate.id) {
            account.gate = ticket.gate;
        }
        let Entry { id, kind, amount, balance, rejection, .. } = entry;
        events.push(match rejection {
            None => account.event(
                "jishi.points.changed",
                json!({"entry_id": id, "kind": kind, "amount": amount, "balance": balance}),
            ),
            Some(why) => account
                .event("jishi.points.rejected", json!({"entry_id": id, "amount": amount, "rejection": why})),
        });
        self.known.insert((entry.member_id, entry.source.clone()), entry.clone());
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
        let subject = self.sheet(entry.member_id).account.subject();
        self.audits.push(Audit {
            member_id: Some(entry.member_id),
            reason: entry.reason.clone(),
            before: json!({"balance": entry.balance - entry.amount}),
            after: json!({"balance": entry.balance, "entry_id": entry.id}),
            ..Audit::new(&author.into(), action, subject)
        });
    }

    pub async fn save(self, write: &mut Write) -> Result<()> {
        let (mut new, mut changed) = (Vec::new(), Vec::new());
        for Sheet { account, is_stored, mut events } in self.accounts.into_values() {
            let Some(last) = events.pop() else { continue };
            events
                .into_iter()
                .chain([last.invalidating(Invalidation::of(&account))])
                .for_each(|event| write.emit(event));
            if is_stored { changed.push(account) } else { new.push(account) }
        }
        self.audits.into_iter().for_each(|audit| write.audit(audit));
        store::insert_accounts(write, &new).await?;
        store::replace_accounts(write, &changed).await?;
        store::insert_entries(write, &self.new_entries).await
    }
}
