//! A member's account: contact details and legal identity. It is never cached.

mod book;
mod details;
pub mod handle_hash;
pub(crate) mod rules;
mod store;

use jishi_kernel::input::{Field, Invalid, Problems, Unknown};
use jishi_kernel::{Actor, Error, Id, MemberId, Permission, Result, Timestamp};
use jishi_platform::audit::Audit;
use jishi_platform::db::{Database, retrying};
use jishi_platform::{Platform, Write};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::book::Book;
pub use self::details::{Details, DetailsPatch, Handle, Verification};
pub(crate) use self::rules::member_named_by;
use crate::{codes, sessions};

/// Unset details are left out. Everyone but the member sees them masked.
#[derive(Clone, Serialize, ToSchema)]
pub struct Account {
    pub id: MemberId,
    #[serde(flatten)]
    #[schema(inline)]
    pub details: Details,
    /// 0 until a detail has been set.
    pub version: i64,
    #[serde(skip)]
    updated_at: Timestamp,
}

impl Account {
    fn blank(id: MemberId) -> Self {
        Self { id, details: Details::default(), version: 0, updated_at: Timestamp::from_millis(0) }
    }

    pub fn masked(self) -> Self {
        Self { details: self.details.masked(), ..self }
    }
}

/// A JSON merge patch: a detail that is absent is kept, and null clears it.
#[derive(Deserialize, ToSchema)]
pub struct AccountPatch {
    #[serde(flatten)]
    pub details: DetailsPatch,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    pub unknown: Unknown,
}

/// Exactly one of the two.
#[derive(Deserialize, ToSchema)]
pub struct AccountLookup {
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    phone: Field<String>,
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    subject: Field<String>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

/// Whether the member exists is not known here.
pub async fn read(platform: &Platform, actor: &Actor, id: MemberId) -> Result<Account> {
    actor.caller.require_for(id, Permission::ReadAccounts)?;
    let account = platform.db.one(store::select([id])).await?.unwrap_or_else(|| Account::blank(id));
    if actor.caller.is(id) {
        return Ok(account);
    }
    // A read that cannot be recorded is not served.
    retrying(|| async {
        let mut write = platform.write().await?;
        write.audit(read_by(actor, id));
        write.commit().await
    })
    .await?;
    Ok(account.masked())
}

/// The details, the sessions and any code that waits.
pub async fn erase(write: &mut Write, id: MemberId, now: Timestamp) -> Result<()> {
    write.execute(sessions::delete_all(id, None)).await?;
    let Some(account) = write.one::<Account>(store::select([id]).for_update()).await? else { return Ok(()) };
    if let Some(phone) = &account.details.phone {
        write.execute(codes::delete(phone)).await?;
    }
    store::erase(write, &account, now).await
}

pub fn read_by(actor: &Actor, id: MemberId) -> Audit {
    Audit { member_id: Some(id), ..Audit::new(actor, "account.read", format!("accounts/{id}")) }
}

pub async fn look_up(platform: &Platform, actor: &Actor, lookup: AccountLookup) -> Result<Account> {
    actor.caller.require(Permission::ReadAccounts)?;
    let mut problems = Problems::new(&lookup.unknown);
    let subject = problems.optional_with("subject", lookup.subject, rules::subject);
    let handle = match (subject, lookup.phone) {
        (Some(subject), Field::Absent | Field::Null) => Some(Handle::Subject(subject)),
        (Some(_), _) => {
            problems.check("phone", Err(Invalid::new("excluded", "cannot be given with subject")))
        }
        (None, phone) => problems.required_with("phone", phone, rules::phone).map(Handle::Phone),
    };
    let holder = platform.db.one(problems.finish_with(|| handle)?.select_holder()).await?;
    read(platform, actor, holder.map(MemberId::new).ok_or(Error::NotFound("no such account".into()))?).await
}

/// Unmasked, for whoever holds the database's credentials anyway.
pub async fn export(db: &Database, ids: &[MemberId]) -> Result<Vec<Account>> {
    db.all(store::select(ids.iter().copied())).await
}
