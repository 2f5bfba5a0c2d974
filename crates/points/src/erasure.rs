//! The amounts of an erased member stay, so that the books go on adding up. A reason may quote them, and goes.

use jishi_kernel::{Id, MemberId, Result, Timestamp};
use jishi_platform::db::{Sql, Transaction};

use crate::account::Account;
use crate::store;

/// Few enough for one statement's time limit.
const ENTRIES_PER_UPDATE: usize = 10_000;

pub async fn erase(transaction: &mut Transaction, member_id: MemberId, now: Timestamp) -> Result<()> {
    let stored: Option<Account> = transaction.one(store::select_accounts([member_id]).for_update()).await?;
    let mut account = Account { is_erased: true, ..stored.clone().unwrap_or(Account::blank(member_id, now)) };
    account.touch(now);
    store::save_account(transaction, &account, stored.is_some()).await?;
    for after in (0..account.standing.last_number).step_by(ENTRIES_PER_UPDATE) {
        let sql = Sql::new(
            "UPDATE points_entry SET reason = NULL WHERE member_id = ? AND entry_number > ? AND entry_number <= ?",
        );
        transaction
            .execute(sql.bind(member_id.get()).bind(after).bind(after + ENTRIES_PER_UPDATE as i64))
            .await?;
    }
    Ok(())
}
