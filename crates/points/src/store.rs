//! The SQL for accounts and entries.

use std::collections::{BTreeSet, HashMap};
use std::slice;

use jishi_kernel::{EntryId, Error, MemberId, Result};
use jishi_platform::cache::Cacheable;
use jishi_platform::db::{Database, Reader, Sql, Table, Transaction};

use crate::account::Account;
use crate::entry::Entry;

/// Each is a branch of an `OR`, and SQLite nests at most 1,000.
const SOURCES_PER_READ: usize = 256;
/// MySQL would read each member's whole ledger by its key. To SQLite this is a comment.
const BY_SOURCE: &str = " /*! FORCE INDEX (uk_source) */";

/// In the order in which they must be locked.
pub fn select_accounts(ids: impl IntoIterator<Item = MemberId>) -> Sql {
    let ids: BTreeSet<_> = ids.into_iter().collect();
    Account::select().push(" WHERE member_id IN").push_list(ids).push(" ORDER BY member_id")
}

pub fn select_accounts_after(member_id: i64, limit: usize) -> Sql {
    Account::select()
        .push(" WHERE member_id > ? ORDER BY member_id LIMIT ?")
        .bind(member_id)
        .bind(limit as i64)
}

impl Cacheable for Account {
    type Id = MemberId;
    const NAME: &'static str = "points:account";

    fn id(&self) -> MemberId {
        self.member_id
    }

    fn version(&self) -> i64 {
        self.version
    }

    async fn load(db: &Database, ids: &[MemberId]) -> Result<Vec<Self>> {
        db.all(select_accounts(ids.iter().copied())).await
    }
}

/// A row that is not there cannot be locked, so another writer may make it first. The next try finds it.
pub async fn insert_accounts(transaction: &mut Transaction, accounts: &[Account]) -> Result<()> {
    transaction.insert_rows::<Account>(accounts).await.map_err(Error::retry_if_duplicate)
}

pub async fn save_account(transaction: &mut Transaction, account: &Account, is_stored: bool) -> Result<()> {
    match is_stored {
        true => transaction.replace_rows::<Account>(slice::from_ref(account)).await,
        false => insert_accounts(transaction, slice::from_ref(account)).await,
    }
}

pub fn select_entry(member_id: MemberId, id: EntryId) -> Sql {
    Entry::select().and_eq(Entry::MEMBER_ID, member_id).and_eq(Entry::ID, id)
}

/// An entry never changes, so none is locked.
pub async fn by_source(
    reader: &mut Reader<'_>,
    sources: Vec<(MemberId, String)>,
) -> Result<HashMap<(MemberId, String), Entry>> {
    let mut found = HashMap::new();
    for sources in sources.chunks(SOURCES_PER_READ) {
        let entries: Vec<Entry> = reader.all_unlocked(select_by_source(sources)).await?;
        found.extend(entries.into_iter().map(|entry| ((entry.member_id, entry.source.clone()), entry)));
    }
    Ok(found)
}

fn select_by_source(sources: &[(MemberId, String)]) -> Sql {
    let select = Entry::select().push(BY_SOURCE);
    // A busy account fills a batch alone, and a list is faster to plan than as many conditions.
    if let [(first, _), others @ ..] = sources
        && others.iter().all(|(member_id, _)| member_id == first)
    {
        let keys = sources.iter().map(|(_, source)| source.as_str());
        return select.and_eq(Entry::MEMBER_ID, *first).and("source_key IN").push_list(keys);
    }
    let pairs = sources.iter().map(|(member_id, source)| [(*member_id).into(), source.as_str().into()]);
    select.push(" WHERE ").push_any("(member_id = ? AND source_key = ?)", pairs)
}

/// The next entries in the order of member and number, up to the member `through`. Empty at the end.
pub async fn entries_after(
    reader: &mut Reader<'_>,
    (member_id, number): (i64, i64),
    through: i64,
    limit: i64,
) -> Result<Vec<Entry>> {
    // Two ranges of the key. One statement with an OR would read a long ledger from its start for every page.
    let own = Entry::select().push(" WHERE member_id = ? AND entry_number > ? ORDER BY entry_number LIMIT ?");
    let mut entries: Vec<Entry> = reader.all_unlocked(own.bind(member_id).bind(number).bind(limit)).await?;
    let room = limit - entries.len() as i64;
    if room > 0 && member_id < through {
        let next = Entry::select()
            .push(" WHERE member_id > ? AND member_id <= ? ORDER BY member_id, entry_number LIMIT ?");
        entries.extend(reader.all_unlocked::<Entry>(next.bind(member_id).bind(through).bind(room)).await?);
    }
    Ok(entries)
}
