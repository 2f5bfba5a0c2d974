//! The table of accounts.

use jishi_kernel::{Error, MemberId, Result, Timestamp};
use jishi_platform::db::{FromRow, Row, Sql, Table, Transaction};

use super::details::{Details, Handle};
use super::model::Account;
use crate::secret;

/// A tombstone is the hash of an erased member's subject. No real subject holds a control character.
const TOMBSTONE_PREFIX: char = '\u{1}';

#[derive(Table)]
#[table("accounts_account")]
struct AccountRow {
    id: MemberId,
    /// Its subject may be a tombstone.
    #[column(flatten)]
    details: Details,
    version: i64,
    created_at: Timestamp,
    updated_at: Timestamp,
}

impl From<Account> for AccountRow {
    fn from(Account { id, details, version, created_at, updated_at }: Account) -> Self {
        Self { id, details, version, created_at, updated_at }
    }
}

/// Leaves out a tombstone.
impl FromRow for Account {
    fn from_row(row: &Row) -> Result<Self> {
        let AccountRow { id, mut details, version, created_at, updated_at } = AccountRow::from_row(row)?;
        details.subject.take_if(|subject| subject.starts_with(TOMBSTONE_PREFIX));
        Ok(Self { id, details, version, created_at, updated_at })
    }
}

pub fn select(ids: &[MemberId]) -> Sql {
    AccountRow::select().and_in(AccountRow::ID, ids)
}

/// The accounts that hold any of `handles`: one query for the phones and one for the subjects, if there are any.
pub fn select_holders(handles: Vec<Handle>) -> Vec<Sql> {
    let mut phones = Vec::new();
    let mut subjects = Vec::new();
    for handle in handles {
        match handle {
            Handle::Phone(phone) => phones.push(phone),
            Handle::Subject(subject) => subjects.push(subject),
        }
    }
    let mut queries = Vec::new();
    if !phones.is_empty() {
        queries.push(AccountRow::select().and("phone IN").push_list(phones));
    }
    if !subjects.is_empty() {
        queries.push(AccountRow::select().and("subject IN").push_list(subjects));
    }
    queries
}

impl Handle {
    /// The id of the member who holds it.
    pub fn select_holder(&self) -> Sql {
        let select = Sql::new("SELECT id FROM accounts_account");
        match self {
            Self::Phone(phone) => select.and_eq(Details::PHONE, phone.clone()),
            // A tombstone sorts first and `one` takes the last row, so a member who has the subject now wins.
            Self::Subject(subject) => select
                .and("subject IN (?, ?) ORDER BY subject")
                .bind(subject.as_str())
                .bind(tombstone(subject)),
        }
    }
}

/// Those of `tombstones` that are stored.
pub fn select_tombstones(tombstones: Vec<String>) -> Sql {
    Sql::new("SELECT subject FROM accounts_account WHERE subject IN").push_list(tombstones)
}

pub fn tombstone(subject: &str) -> String {
    format!("{TOMBSTONE_PREFIX}{}", secret::hash(subject))
}

/// Keeps only a tombstone. Without it, the member's next token would create them again.
pub async fn erase(transaction: &mut Transaction, account: &Account, now: Timestamp) -> Result<()> {
    transaction.execute(AccountRow::delete().and_eq(AccountRow::ID, account.id)).await?;
    let Some(tombstone) = account.details.subject.as_deref().map(tombstone) else { return Ok(()) };
    // An earlier member with this subject may have been erased too.
    transaction.execute(AccountRow::delete().and_eq(Details::SUBJECT, tombstone.clone())).await?;
    let row = AccountRow {
        id: account.id,
        details: Details { subject: Some(tombstone), ..Details::default() },
        version: account.version + 1,
        created_at: now,
        updated_at: now,
    };
    transaction.insert_row(&row).await
}

/// The rows that exist must be locked.
pub async fn save(transaction: &mut Transaction, accounts: Vec<Account>) -> Result<()> {
    let mut new_rows = Vec::new();
    for account in accounts {
        let row = AccountRow::from(account);
        if row.version == 1 {
            new_rows.push(row);
        } else {
            transaction.update_row(&row).await.map_err(Error::retry_if_duplicate)?;
        }
    }
    transaction.insert_rows::<AccountRow>(&new_rows).await.map_err(Error::retry_if_duplicate)
}
