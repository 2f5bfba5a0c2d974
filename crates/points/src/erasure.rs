//! An erased member's amounts stay, so that the ledger still adds up. The reasons may hold personal data, and are cleared.

use jishi_kernel::{MemberId, Result, Timestamp, boxed};
use jishi_platform::db::{Table, Transaction};

use crate::account::Account;
use crate::entry::Entry;
use crate::store;

/// Few enough for one statement's time limit.
const ENTRIES_PER_UPDATE: usize = 10_000;

#[boxed]
pub async fn erase(transaction: &mut Transaction, member_id: MemberId, now: Timestamp) -> Result<()> {
    let stored: Option<Account> = transaction.one(store::select_accounts([member_id]).for_update()).await?;
    let mut account = Account { is_erased: true, ..stored.clone().unwrap_or(Account::empty(member_id, now)) };
    account.increment_version(now);
    store::save_account(transaction, &account, stored.is_some()).await?;
    for after in (0..account.totals.last_number).step_by(ENTRIES_PER_UPDATE) {
        let clear = Entry::update()
            .set(Entry::REASON, None::<String>)
            .and_eq(Entry::MEMBER_ID, member_id)
            .and_compare(Entry::NUMBER, ">", after)
            .and_compare(Entry::NUMBER, "<=", after + ENTRIES_PER_UPDATE as i64);
        transaction.execute(clear).await?;
    }
    Ok(())
}
