//! Reading, exporting and erasing accounts.

use jishi_kernel::{Actor, MemberId, Permission, Result, Timestamp, boxed};
use jishi_platform::audit::Audit;
use jishi_platform::db::{Database, Reader, retrying};
use jishi_platform::{Platform, Write};

use super::model::{Account, AccountLookup};
use super::store;
use crate::{codes, errors, sessions};

/// The caller must check that the member exists.
#[boxed]
pub async fn read(platform: &Platform, actor: &Actor, id: MemberId) -> Result<Account> {
    actor.caller.require_for(id, Permission::ReadAccounts)?;
    let account = export(&platform.db, &[id]).await?.pop().unwrap_or_else(|| Account::blank(id));
    if actor.caller.is(id) {
        return Ok(account);
    }
    // If the audit record cannot be written, the read fails.
    retrying(|| async {
        let mut write = platform.write().await?;
        write.audit(read_by(actor, id));
        write.commit().await
    })
    .await?;
    Ok(account.masked())
}

/// The audit record of a read by someone other than the member.
pub fn read_by(actor: &Actor, id: MemberId) -> Audit {
    Audit { member_id: Some(id), ..Audit::new(actor, "account.read", format!("accounts/{id}")) }
}

#[boxed]
pub async fn look_up(platform: &Platform, actor: &Actor, lookup: AccountLookup) -> Result<Account> {
    actor.caller.require(Permission::ReadAccounts)?;
    let handle = lookup.check()?;
    let holder = platform.db.one(handle.select_holder()).await?.ok_or_else(errors::no_account)?;
    read(platform, actor, holder).await
}

/// The accounts are not masked, so this is only for a caller who holds the database's credentials.
#[boxed]
pub async fn export(db: &Database, ids: &[MemberId]) -> Result<Vec<Account>> {
    store::load(&mut Reader::Peeking(Some(db)), ids).await
}

/// Deletes the member's details, their sessions and any unused code.
#[boxed]
pub async fn erase(write: &mut Write, id: MemberId, now: Timestamp) -> Result<()> {
    write.execute(sessions::store::delete_of_member(id)).await?;
    let Some(account) = store::load(&mut Reader::Locking(write), &[id]).await?.pop() else { return Ok(()) };
    if let Some(phone) = &account.details.phone {
        write.execute(codes::store::delete(phone)).await?;
    }
    store::erase(write, &account, now).await
}
