use jishi_kernel::{Error, Id, MemberId, Result};
use jishi_platform::db::{FromRow, Row, Sql, Transaction, Value};

use super::{Account, Details, Handle};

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
        let (Self::Phone(value) | Self::Subject(value)) = self;
        Sql::new("SELECT id FROM accounts_account WHERE ")
            .push(self.field())
            .push(" = ?")
            .bind(value.as_str())
    }
}

impl FromRow for Account {
    fn from_row(row: &Row) -> Result<Self> {
        let details = Details {
            phone: row.optional("phone")?,
            email: row.optional("email")?,
            legal_name: row.optional("legal_name")?,
            legal_id: row.optional("legal_id")?,
            subject: row.optional("subject")?,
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
