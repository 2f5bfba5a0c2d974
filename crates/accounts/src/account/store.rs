use jishi_kernel::{Error, Id, MemberId, Result, Timestamp};
use jishi_platform::db::{FromRow, Row, Sql, Transaction, Value};

use super::{Account, Details, Handle};
use crate::secret;

/// No real subject holds a control character.
const TOMBSTONE: char = '\u{1}';
const SELECT: &str =
    "SELECT id, phone, email, legal_name, legal_id, subject, version, updated_at FROM accounts_account";

pub fn select(ids: impl IntoIterator<Item = MemberId>) -> Sql {
    Sql::new(SELECT).push(" WHERE id IN").push_list(ids.into_iter().map(Id::get))
}

/// The accounts that hold any of `handles`: a query for each kind that occurs.
pub fn select_holders(handles: impl Iterator<Item = Handle>) -> impl Iterator<Item = Sql> {
    let (mut phones, mut subjects) = (Vec::new(), Vec::new());
    handles.for_each(|handle| match handle {
        Handle::Phone(phone) => phones.push(phone),
        Handle::Subject(subject) => subjects.push(subject),
    });
    let kinds = [(" WHERE phone IN", phones), (" WHERE subject IN", subjects)].into_iter();
    kinds
        .filter(|(_, list)| !list.is_empty())
        .map(|(condition, list)| Sql::new(SELECT).push(condition).push_list(list))
}

impl Handle {
    /// The id of the member who holds it.
    pub fn select_holder(&self) -> Sql {
        let select = Sql::new("SELECT id FROM accounts_account WHERE ");
        match self {
            Self::Phone(phone) => select.push("phone = ?").bind(phone.as_str()),
            // A tombstone sorts first, so it counts only if no living member has been given the subject.
            Self::Subject(subject) => select
                .push("subject IN (?, ?) ORDER BY subject")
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
    format!("{TOMBSTONE}{}", secret::hash(subject))
}

/// Keeps only a hash of the subject, or the member's next token would create them anew.
pub async fn erase(transaction: &mut Transaction, account: &Account, now: Timestamp) -> Result<()> {
    let id = account.id.get();
    transaction.execute(Sql::new("DELETE FROM accounts_account WHERE id = ?").bind(id)).await?;
    let Some(subject) = account.details.subject.as_deref().map(tombstone) else { return Ok(()) };
    // An earlier member with this subject may have been erased too.
    transaction
        .execute(Sql::new("DELETE FROM accounts_account WHERE subject = ?").bind(subject.as_str()))
        .await?;
    let row = [id.into(), subject.into(), (account.version + 1).into(), now.into(), now.into()];
    transaction.insert("accounts_account (id, subject, version, created_at, updated_at)", vec![row]).await
}

impl FromRow for Account {
    fn from_row(row: &Row) -> Result<Self> {
        let details = Details {
            phone: row.optional("phone")?,
            email: row.optional("email")?,
            legal_name: row.optional("legal_name")?,
            legal_id: row.optional("legal_id")?,
            subject: row.optional::<String>("subject")?.filter(|subject| !subject.starts_with(TOMBSTONE)),
        };
        Ok(Self {
            id: row.id("id")?,
            details,
            version: row.get("version")?,
            updated_at: row.get("updated_at")?,
        })
    }
}

/// In the order of both statements below.
fn values(account: &Account) -> [Value; 8] {
    let Details { phone, email, legal_name, legal_id, subject } = account.details.clone();
    let (version, updated_at, id) =
        (account.version.into(), account.updated_at.into(), account.id.get().into());
    [phone.into(), email.into(), legal_name.into(), legal_id.into(), subject.into(), version, updated_at, id]
}

/// The rows that exist must be locked.
pub async fn save(transaction: &mut Transaction, accounts: Vec<&Account>) -> Result<()> {
    let mut new = Vec::new();
    for account in accounts {
        if account.version == 1 {
            let [phone, email, name, number, subject, version, now, id] = values(account);
            new.push([phone, email, name, number, subject, version, now.clone(), id, now]);
            continue;
        }
        let sql = Sql::new(
            "UPDATE accounts_account SET phone = ?, email = ?, legal_name = ?, legal_id = ?, subject = ?, \
             version = ?, updated_at = ? WHERE id = ?",
        );
        transaction.execute(sql.bind_all(values(account))).await.map_err(Error::retry_if_duplicate)?;
    }
    let target =
        "accounts_account (phone, email, legal_name, legal_id, subject, version, updated_at, id, created_at)";
    transaction.insert(target, new).await.map_err(Error::retry_if_duplicate)
}
