use std::collections::{BTreeSet, HashMap};
use std::slice;

use jishi_kernel::page::PageRequest;
use jishi_kernel::{EntryId, Error, Id, MemberId, Result};
use jishi_platform::cache::Cacheable;
use jishi_platform::db::{Database, FromRow, Reader, Row, Sql, Transaction, Value};
use serde_json::json;

use crate::account::{Account, GateMark, Standing};
use crate::entry::{Entry, Kind, Rejection, Status};

/// Each is a branch of an `OR`, and SQLite nests at most 1,000.
const SOURCES_PER_READ: usize = 256;
/// MySQL would read each member's whole ledger by its key. To SQLite this is a comment.
const BY_SOURCE: &str = " /*! FORCE INDEX (uk_source) */";
const ACCOUNTS: &str = "SELECT member_id, balance, lifetime_earned, last_number, checked_in_on, streak_days, tallied_on, \
    tallies_json, tier_level, gate_id, gate_total, is_erased, version, created_at, updated_at, owed, tier_from \
    FROM points_account";
const ENTRIES: &str = "SELECT member_id, entry_number, id, source_key, kind, amount, earned, balance, rejection, reason, \
    reverses_id, local_day, told_balance, actor, duplicate_of, created_at FROM points_entry";
const ACCOUNT_COLUMNS: &str = "points_account (member_id, balance, lifetime_earned, last_number, checked_in_on, \
    streak_days, tallied_on, tallies_json, tier_level, gate_id, gate_total, is_erased, version, created_at, updated_at, \
    owed, tier_from)";

/// In the order in which they must be locked.
pub fn select_accounts(ids: impl IntoIterator<Item = MemberId>) -> Sql {
    let ids: BTreeSet<_> = ids.into_iter().map(Id::get).collect();
    Sql::new(ACCOUNTS).push(" WHERE member_id IN").push_list(ids).push(" ORDER BY member_id")
}

pub fn select_accounts_after(member_id: i64, limit: usize) -> Sql {
    Sql::new(ACCOUNTS)
        .push(" WHERE member_id > ? ORDER BY member_id LIMIT ?")
        .bind(member_id)
        .bind(limit as i64)
}

impl FromRow for Account {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            member_id: row.id("member_id")?,
            standing: Standing {
                balance: row.get("balance")?,
                lifetime_earned: row.get("lifetime_earned")?,
                owed: row.get("owed")?,
                last_number: row.get("last_number")?,
                checked_in_on: row.optional("checked_in_on")?,
                streak_days: row.get("streak_days")?,
                tallied_on: row.optional("tallied_on")?,
                tallies: row.json("tallies_json")?,
            },
            tier_level: row.get("tier_level")?,
            tier_from: row.get("tier_from")?,
            gate: GateMark { id: row.get("gate_id")?, total: row.get("gate_total")? },
            is_erased: row.get("is_erased")?,
            version: row.get("version")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
        })
    }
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

fn account_values(account @ Account { standing, .. }: &Account) -> [Value; 17] {
    [
        account.member_id.get().into(),
        standing.balance.into(),
        standing.lifetime_earned.into(),
        standing.last_number.into(),
        standing.checked_in_on.into(),
        standing.streak_days.into(),
        standing.tallied_on.into(),
        json!(standing.tallies).to_string().into(),
        account.tier_level.into(),
        account.gate.id.into(),
        account.gate.total.into(),
        account.is_erased.into(),
        account.version.into(),
        account.created_at.into(),
        account.updated_at.into(),
        standing.owed.into(),
        account.tier_from.into(),
    ]
}

/// A row that is not there cannot be locked, so another writer may make it first. The next try finds it.
pub async fn insert_accounts(transaction: &mut Transaction, accounts: &[Account]) -> Result<()> {
    transaction
        .insert(ACCOUNT_COLUMNS, accounts.iter().map(account_values).collect())
        .await
        .map_err(Error::retry_if_duplicate)
}

pub async fn save_account(transaction: &mut Transaction, account: &Account, is_stored: bool) -> Result<()> {
    match is_stored {
        true => replace_accounts(transaction, slice::from_ref(account)).await,
        false => insert_accounts(transaction, slice::from_ref(account)).await,
    }
}

/// They must be locked.
pub async fn replace_accounts(transaction: &mut Transaction, accounts: &[Account]) -> Result<()> {
    transaction.replace(ACCOUNT_COLUMNS, accounts.iter().map(account_values).collect()).await
}

pub fn select_entry(member_id: MemberId, id: EntryId) -> Sql {
    Sql::new(ENTRIES).push(" WHERE member_id = ? AND id = ?").bind(member_id.get()).bind(id.get())
}

/// Newest first. Without a `status`, the rejected too.
pub fn select_statement(
    member_id: MemberId,
    status: Option<Status>,
    kind: Option<Kind>,
    page: &PageRequest,
) -> Sql {
    let sql = Sql::new(ENTRIES).push(" WHERE member_id = ? AND entry_number < ?");
    let mut sql = sql.bind(member_id.get()).bind(page.last.unwrap_or(i64::MAX)).push(match status {
        None => "",
        Some(Status::Rejected) => " AND rejection IS NOT NULL",
        Some(_) => " AND rejection IS NULL",
    });
    if let Some(kind) = kind {
        sql = sql.push(" AND kind = ?").bind(kind as i64);
    }
    sql.push(" ORDER BY entry_number DESC LIMIT ?").bind(page.rows_to_fetch())
}

/// An entry never changes, so none is locked.
pub async fn by_source(
    reader: &mut Reader<'_>,
    sources: Vec<(MemberId, String)>,
) -> Result<HashMap<(MemberId, String), Entry>> {
    let mut found = HashMap::new();
    for sources in sources.chunks(SOURCES_PER_READ) {
        let pairs =
            sources.iter().map(|(member_id, source)| [member_id.get().into(), source.as_str().into()]);
        let sql = Sql::new(ENTRIES)
            .push(BY_SOURCE)
            .push(" WHERE ")
            .push_any("(member_id = ? AND source_key = ?)", pairs);
        let entries: Vec<Entry> = reader.all_unlocked(sql).await?;
        found.extend(entries.into_iter().map(|entry| ((entry.member_id, entry.source.clone()), entry)));
    }
    Ok(found)
}

/// The next entries in the order of member and number, up to the member `through`. Empty at the end.
pub async fn entries_after(
    reader: &mut Reader<'_>,
    (member_id, number): (i64, i64),
    through: i64,
    limit: i64,
) -> Result<Vec<Entry>> {
    // Two ranges of the key. One statement with an OR would read a long ledger from its start for every page.
    let own =
        Sql::new(ENTRIES).push(" WHERE member_id = ? AND entry_number > ? ORDER BY entry_number LIMIT ?");
    let mut entries: Vec<Entry> = reader.all_unlocked(own.bind(member_id).bind(number).bind(limit)).await?;
    let room = limit - entries.len() as i64;
    if room > 0 && member_id < through {
        let next = Sql::new(ENTRIES)
            .push(" WHERE member_id > ? AND member_id <= ? ORDER BY member_id, entry_number LIMIT ?");
        entries.extend(reader.all_unlocked::<Entry>(next.bind(member_id).bind(through).bind(room)).await?);
    }
    Ok(entries)
}

impl FromRow for Entry {
    fn from_row(row: &Row) -> Result<Self> {
        let rejection = |_: i64| row.variant("rejection", &Rejection::ALL, |why| why as i64);
        let rejection = row.optional("rejection")?.map(rejection).transpose()?;
        Ok(Self {
            id: row.id("id")?,
            member_id: row.id("member_id")?,
            status: rejection.map_or(Status::Settled, |_| Status::Rejected),
            rejection,
            kind: row.variant("kind", &Kind::ALL, |kind| kind as i64)?,
            amount: row.get("amount")?,
            earned: row.get("earned")?,
            balance: row.get("balance")?,
            reason: row.optional("reason")?,
            source: row.get("source_key")?,
            reverses: row.optional("reverses_id")?.map(EntryId::new),
            day: row.optional("local_day")?,
            created_at: row.get("created_at")?,
            told_balance: row.optional("told_balance")?,
            actor: row.optional("actor")?,
            duplicate_of: row.optional("duplicate_of")?.map(EntryId::new),
            number: row.get("entry_number")?,
        })
    }
}

pub async fn insert_entries(transaction: &mut Transaction, entries: &[Entry]) -> Result<()> {
    let target = "points_entry (member_id, entry_number, id, source_key, kind, amount, earned, balance, rejection, \
                  reason, reverses_id, local_day, told_balance, actor, duplicate_of, created_at)";
    let row = |entry: &Entry| {
        [
            entry.member_id.get().into(),
            entry.number.into(),
            entry.id.get().into(),
            entry.source.as_str().into(),
            (entry.kind as i64).into(),
            entry.amount.into(),
            entry.earned.into(),
            entry.balance.into(),
            entry.rejection.map(|why| why as i64).into(),
            entry.reason.as_deref().into(),
            entry.reverses.map(Id::get).into(),
            entry.day.into(),
            entry.told_balance.into(),
            entry.actor.as_deref().into(),
            entry.duplicate_of.map(Id::get).into(),
            entry.created_at.into(),
        ]
    };
    transaction.insert(target, entries.iter().map(row).collect()).await
}
