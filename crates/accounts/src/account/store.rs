//! The table of accounts. Each is read and saved together with its identities.

use std::collections::BTreeMap;

use jishi_kernel::{Error, MemberId, Result, Timestamp, boxed};
use jishi_platform::db::{FromRow, Reader, Row, Sql, Table, Transaction};
use strum::VariantArray;

use super::details::Details;
use super::identity::{self, Handle, IdentityKind, IdentityRow};
use super::model::Account;

#[derive(Table)]
#[table("accounts_account")]
struct AccountRow {
    id: MemberId,
    email: Option<String>,
    legal_name: Option<String>,
    legal_id: Option<String>,
    version: i64,
    created_at: Timestamp,
    updated_at: Timestamp,
}

impl From<Account> for AccountRow {
    fn from(Account { id, details, version, created_at, updated_at }: Account) -> Self {
        let Details { email, legal_name, legal_id, .. } = details;
        Self { id, email, legal_name, legal_id, version, created_at, updated_at }
    }
}

impl From<AccountRow> for Account {
    fn from(
        AccountRow { id, email, legal_name, legal_id, version, created_at, updated_at }: AccountRow,
    ) -> Self {
        let details = Details { email, legal_name, legal_id, ..Details::default() };
        Self { id, details, version, created_at, updated_at }
    }
}

/// An account with one of its identities, if it has any.
struct JoinedRow {
    account: AccountRow,
    handle: Option<Handle>,
    is_from_wechat: bool,
}

impl FromRow for JoinedRow {
    fn from_row(row: &Row) -> Result<Self> {
        let kind: Option<IdentityKind> = row.optional("kind")?;
        let identifier: Option<String> = row.optional("identifier")?;
        Ok(Self {
            account: AccountRow::from_row(row)?,
            handle: kind.zip(identifier).map(|(kind, identifier)| kind.of(identifier)),
            is_from_wechat: row.optional("is_from_wechat")?.unwrap_or(false),
        })
    }
}

/// Those of the members that have an account, without tombstones.
pub async fn load(reader: &mut Reader<'_>, ids: &[MemberId]) -> Result<Vec<Account>> {
    let select = Sql::new(
        "SELECT a.id, a.email, a.legal_name, a.legal_id, a.version, a.created_at, a.updated_at, \
         i.kind, i.identifier, i.is_from_wechat \
         FROM accounts_account AS a LEFT JOIN accounts_identity AS i ON i.member_id = a.id WHERE a.id IN",
    );
    let mut accounts = BTreeMap::<_, Account>::new();
    for row in reader.all::<JoinedRow>(select.push_list(ids.iter().copied())).await? {
        let details = &mut accounts.entry(row.account.id).or_insert_with(|| row.account.into()).details;
        if let Some(handle) = row.handle.filter(|handle| !handle.is_tombstone()) {
            details.set(handle);
            details.is_phone_from_wechat |= row.is_from_wechat;
        }
    }
    Ok(accounts.into_values().collect())
}

/// Keeps only a tombstone of the subject. Without it, the member's next token would create them again.
#[boxed]
pub async fn erase(transaction: &mut Transaction, account: &Account, now: Timestamp) -> Result<()> {
    transaction.execute(AccountRow::delete().and_eq(AccountRow::ID, account.id)).await?;
    transaction.execute(IdentityRow::delete().and_eq(IdentityRow::MEMBER_ID, account.id)).await?;
    match account.details.handle(IdentityKind::Subject) {
        Some(subject) => identity::leave_tombstone(transaction, account.id, &subject, now).await,
        None => Ok(()),
    }
}

/// Takes each account as it is stored and as it is to be. The rows that exist must be locked.
pub async fn save(transaction: &mut Transaction, accounts: Vec<(&Account, &Account)>) -> Result<()> {
    let mut new_rows = Vec::new();
    let mut old_identities = Vec::new();
    let mut new_identities = Vec::new();
    for (stored, account) in accounts {
        let is_stored = stored.version > 0;
        for &kind in IdentityKind::VARIANTS {
            let state = |details: &Details| {
                (details.handle(kind), kind == IdentityKind::Phone && details.is_phone_from_wechat)
            };
            if state(&stored.details) == state(&account.details) {
                continue;
            }
            // Also if the account seems to have none, since a tombstone may hold the place.
            old_identities.extend(is_stored.then_some((account.id, kind)));
            if let (Some(handle), is_from_wechat) = state(&account.details) {
                let row = IdentityRow::new(account.id, handle, account.updated_at);
                new_identities.push(IdentityRow { is_from_wechat, ..row });
            }
        }
        let row = AccountRow::from(account.clone());
        if is_stored {
            transaction.update_row(&row).await?;
        } else {
            new_rows.push(row);
        }
    }
    transaction.insert_rows::<AccountRow>(&new_rows).await.map_err(Error::retry_if_duplicate)?;
    identity::replace(transaction, &old_identities, &new_identities).await
}
