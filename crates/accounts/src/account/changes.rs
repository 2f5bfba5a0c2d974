//! Every change to an account goes through [`AccountChanges`], for one member or for a whole import.

use std::collections::{BTreeMap, HashMap, HashSet};

use jishi_events::{AccountChanged, Event};
use jishi_kernel::input::Problems;
use jishi_kernel::{Actor, Clock, MemberId, Result, SessionId, boxed};
use jishi_platform::Write;
use jishi_platform::audit::{Audit, difference};
use jishi_platform::db::Reader;
use serde_json::{Value, json};

use super::details::{Details, DetailsPatch};
use super::identity::{self, Handle, IdentityKind, IdentityRow};
use super::model::Account;
use super::store;
use crate::{errors, sessions};

/// A unit of work: it loads the accounts that some patches concern, checks and stages the changes, and saves them.
#[derive(Default)]
pub struct AccountChanges {
    accounts: HashMap<MemberId, Account>,
    /// Who holds each handle that a patch asks for. `None` for a handle that has been given up.
    holders: HashMap<Handle, Option<MemberId>>,
    tombstones: HashSet<Handle>,
    changes: Vec<Change>,
    /// The session that makes the change. It stays signed in when a new phone ends the others.
    pub own_session: Option<SessionId>,
}

struct Change {
    before: Account,
    after: Account,
}

fn handles_only_in(id: MemberId, details: &Details, other: &Details) -> Vec<(MemberId, Handle)> {
    let is_in_other = |handle: &Handle| other.handles().any(|held| held == *handle);
    details.handles().filter(|handle| !is_in_other(handle)).map(|handle| (id, handle)).collect()
}

#[boxed]
impl AccountChanges {
    /// Forgets the accounts and changes from before, but not the handles that were claimed or given up.
    pub async fn load(
        &mut self,
        reader: &mut Reader<'_>,
        patches: &[(MemberId, &DetailsPatch)],
    ) -> Result<()> {
        let ids = Vec::from_iter(patches.iter().map(|(id, _)| *id));
        let accounts = store::load(reader, &ids).await?;
        self.accounts = accounts.into_iter().map(|account| (account.id, account)).collect();
        self.changes.clear();
        self.tombstones.clear();
        let mut handles: Vec<_> = patches.iter().flat_map(|(_, patch)| patch.handles()).collect();
        if handles.is_empty() {
            return Ok(());
        }
        let subjects = handles.iter().filter(|handle| handle.kind == IdentityKind::Subject);
        let tombstones = Vec::from_iter(subjects.map(Handle::tombstone));
        handles.extend(tombstones);
        for row in reader.all::<IdentityRow>(identity::select_by_identifiers(&handles)).await? {
            let handle = row.handle();
            if handle.is_tombstone() {
                self.tombstones.insert(handle);
            } else {
                self.holders.entry(handle).or_insert(Some(row.member_id));
            }
        }
        Ok(())
    }

    /// Loads and locks the account of one member.
    pub async fn lock(write: &mut Write, id: MemberId, patch: &DetailsPatch) -> Result<Self> {
        let mut changes = Self::default();
        changes.load(&mut Reader::Locking(write), &[(id, patch)]).await?;
        Ok(changes)
    }

    pub fn account(&self, id: MemberId) -> Account {
        self.accounts.get(&id).cloned().unwrap_or_else(|| Account::blank(id))
    }

    /// The details after the patch. Nothing changes until they are passed to [`Self::stage`].
    pub fn merge(&self, id: MemberId, patch: &DetailsPatch, problems: &mut Problems) -> Details {
        let details = patch.clone().merge(&self.account(id).details, problems);
        for handle in details.handles() {
            if !self.is_free_for(id, &handle) {
                problems.add(handle.kind.field(), errors::taken());
            }
        }
        details
    }

    /// Whether no other member has it. A patch that was loaded must have asked for it.
    pub fn is_free_for(&self, id: MemberId, handle: &Handle) -> bool {
        self.holders.get(handle).copied().flatten().is_none_or(|holder| holder == id)
    }

    /// For an import, whose file may be older than an erasure.
    pub fn refuse_erased_subject(&self, id: MemberId, details: &Details, problems: &mut Problems) {
        let subject = details.handle(IdentityKind::Subject);
        let new = subject.filter(|_| details.subject != self.account(id).details.subject);
        if new.is_some_and(|subject| self.tombstones.contains(&subject.tombstone())) {
            problems.add("subject", errors::erased_subject());
        }
    }

    /// Keeps the details for [`Self::save`]. Returns whether they differ from what the member has.
    pub fn stage(&mut self, id: MemberId, details: Details, clock: &Clock) -> bool {
        let old = self.account(id);
        if details == old.details {
            return false;
        }
        self.holders.extend(old.details.handles().map(|handle| (handle, None)));
        self.holders.extend(details.handles().map(|handle| (handle, Some(id))));
        let updated_at = clock.now_after(old.updated_at);
        let created_at = if old.version == 0 { updated_at } else { old.created_at };
        let after = Account { id, details, version: old.version + 1, created_at, updated_at };
        self.accounts.insert(id, after.clone());
        self.changes.push(Change { before: old, after });
        true
    }

    /// The handles that the changes give to members.
    pub fn taken_handles(&self) -> Vec<(MemberId, Handle)> {
        let taken =
            |change: &Change| handles_only_in(change.after.id, &change.after.details, &change.before.details);
        self.changes.iter().flat_map(taken).collect()
    }

    /// The handles that the changes take from members.
    pub fn released_handles(&self) -> Vec<(MemberId, Handle)> {
        let released =
            |change: &Change| handles_only_in(change.after.id, &change.before.details, &change.after.details);
        self.changes.iter().flat_map(released).collect()
    }

    pub async fn save(&self, write: &mut Write, actor: &Actor, reason: Option<&str>) -> Result<()> {
        let mut first_and_last = BTreeMap::new();
        for Change { before, after } in &self.changes {
            first_and_last.entry(after.id).or_insert((before, after)).1 = after;
        }
        store::save(write, first_and_last.into_values().collect()).await?;
        for Change { before, after } in &self.changes {
            let before = &before.details;
            if before.phone.is_some() && before.phone != after.details.phone {
                // The usual reason is a lost phone, which may be signed in.
                sessions::end::end_all(write, actor, after.id, self.own_session).await?;
            }
            let fields: Vec<_> =
                difference(before, &after.details).1.into_iter().map(|(name, _)| name).collect();
            if fields.is_empty() {
                // Only the origin of the phone has changed.
                continue;
            }
            let masked = |details: &Details| {
                let masked = json!(details.masked());
                Value::from_iter(fields.iter().map(|name| (name, masked[name].clone())))
            };
            let event =
                AccountChanged { member_id: after.id, version: after.version, fields: fields.clone() };
            write.emit(event.at(after.updated_at));
            write.audit(Audit {
                member_id: Some(after.id),
                reason: reason.map(str::to_owned),
                before: masked(before),
                after: masked(&after.details),
                ..Audit::new(actor, "account.changed", format!("accounts/{}", after.id))
            });
        }
        Ok(())
    }
}
