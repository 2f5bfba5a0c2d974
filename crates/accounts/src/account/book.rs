//! The one way in which details change, for one member or for a thousand.

use std::collections::HashMap;

use jishi_kernel::input::{Invalid, Problems};
use jishi_kernel::{Actor, Clock, MemberId, Result};
use jishi_platform::Write;
use jishi_platform::audit::{Audit, difference};
use jishi_platform::db::Reader;
use jishi_platform::outbox::NewEvent;
use serde_json::{Value, json};

use super::{Account, Details, DetailsPatch, Handle, store};
use crate::sessions;

/// The accounts that some patches concern, and who holds the handles that they ask for.
#[derive(Default)]
pub struct Book {
    accounts: HashMap<MemberId, Account>,
    /// `None` for a handle that has been given up.
    holders: HashMap<Handle, Option<MemberId>>,
    tombstones: Vec<String>,
    changes: Vec<Change>,
    /// The session that makes the change, which goes on when a new phone ends the others.
    pub own_session: Option<i64>,
}

struct Change {
    before: Details,
    after: Account,
}

fn only_in(id: MemberId, details: &Details, other: &Details) -> Vec<(MemberId, Handle)> {
    let is_in_other = |handle: &Handle| other.handles().any(|held| held == *handle);
    details.handles().filter(|handle| !is_in_other(handle)).map(|handle| (id, handle)).collect()
}

impl Book {
    /// Forgets the accounts and changes from before, but not the handles that were claimed or given up.
    pub async fn load(
        &mut self,
        reader: &mut Reader<'_>,
        patches: &[(MemberId, &DetailsPatch)],
    ) -> Result<()> {
        let accounts: Vec<Account> = reader.all(store::select(patches.iter().map(|(id, _)| *id))).await?;
        self.accounts = accounts.into_iter().map(|account| (account.id, account)).collect();
        self.changes.clear();
        let handles: Vec<_> = patches.iter().flat_map(|(_, patch)| patch.handles()).collect();
        let subjects = handles.iter().filter_map(|handle| match handle {
            Handle::Subject(subject) => Some(store::tombstone(subject)),
            Handle::Phone(_) => None,
        });
        self.tombstones = match Vec::from_iter(subjects) {
            none if none.is_empty() => none,
            tombstones => reader.all(store::select_tombstones(tombstones)).await?,
        };
        for sql in store::select_holders(handles.into_iter()) {
            for holder in reader.all::<Account>(sql).await? {
                for handle in holder.details.handles() {
                    self.holders.entry(handle).or_insert(Some(holder.id));
                }
            }
        }
        Ok(())
    }

    /// For a single member, locked.
    pub async fn open(write: &mut Write, id: MemberId, patch: &DetailsPatch) -> Result<Self> {
        let mut book = Self::default();
        book.load(&mut Reader::Locking(write), &[(id, patch)]).await.map(|()| book)
    }

    pub fn account(&self, id: MemberId) -> Account {
        self.accounts.get(&id).cloned().unwrap_or_else(|| Account::blank(id))
    }

    /// The details after the patch. They count only once they are entered.
    pub fn draft(&self, id: MemberId, patch: &DetailsPatch, problems: &mut Problems) -> Details {
        let details = patch.clone().merge(&self.account(id).details, problems);
        for handle in details
            .handles()
            .filter(|handle| matches!(self.holders.get(handle), Some(Some(holder)) if *holder != id))
        {
            problems.add(handle.field(), Invalid::new("taken", "belongs to another member"));
        }
        details
    }

    /// For an import, whose file may be older than an erasure.
    pub fn refuse_erased_subject(&self, id: MemberId, details: &Details, problems: &mut Problems) {
        let new = details.subject.as_ref().filter(|_| details.subject != self.account(id).details.subject);
        if new.is_some_and(|subject| self.tombstones.contains(&store::tombstone(subject))) {
            problems.add("subject", Invalid::new("member_erased", "is that of a member who has been erased"));
        }
    }

    /// Returns whether they differ from what the member has.
    pub fn enter(&mut self, id: MemberId, details: Details, clock: &Clock) -> bool {
        let old = self.account(id);
        if details == old.details {
            return false;
        }
        self.holders.extend(old.details.handles().map(|handle| (handle, None)));
        self.holders.extend(details.handles().map(|handle| (handle, Some(id))));
        let after =
            Account { id, details, version: old.version + 1, updated_at: clock.now_after(old.updated_at) };
        self.accounts.insert(id, after.clone());
        self.changes.push(Change { before: old.details, after });
        true
    }

    /// The handles that the changes give to members.
    pub fn taken_handles(&self) -> Vec<(MemberId, Handle)> {
        let taken = |change: &Change| only_in(change.after.id, &change.after.details, &change.before);
        self.changes.iter().flat_map(taken).collect()
    }

    /// The handles that the changes take from members.
    pub fn released_handles(&self) -> Vec<(MemberId, Handle)> {
        let released = |change: &Change| only_in(change.after.id, &change.before, &change.after.details);
        self.changes.iter().flat_map(released).collect()
    }

    pub async fn save(&self, write: &mut Write, actor: &Actor, reason: Option<&str>) -> Result<()> {
        store::save(write, self.changes.iter().map(|change| &change.after).collect()).await?;
        for Change { before, after } in &self.changes {
            if before.phone.is_some() && before.phone != after.details.phone {
                // The usual reason is a lost phone, which may be signed in.
                sessions::end_all(write, actor, after.id, self.own_session).await?;
            }
            let fields: Vec<_> =
                difference(before, &after.details).1.into_iter().map(|(name, _)| name).collect();
            let masked = |details: &Details| {
                let masked = json!(details.masked());
                Value::from_iter(fields.iter().map(|name| (name, masked[name].clone())))
            };
            let subject = format!("accounts/{}", after.id);
            let data = json!({"member_id": after.id, "version": after.version, "fields": fields});
            write.emit(NewEvent::new("jishi.account.changed", subject.clone(), after.updated_at, data));
            write.audit(Audit {
                member_id: Some(after.id),
                reason: reason.map(str::to_owned),
                before: masked(before),
                after: masked(&after.details),
                ..Audit::new(actor, "account.changed", subject)
            });
        }
        Ok(())
    }
}
