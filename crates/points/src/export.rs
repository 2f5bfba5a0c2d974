//! Every member's ledger, as rows.

use std::collections::HashMap;

use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{Id, MemberId, Result, boxed};
use jishi_platform::db::{Database, Reader};
use serde_json::{Value, json};

use crate::account::Account;
use crate::entry::{Entry, Status};
use crate::store;

/// Add only at the end: programs may read them by position.
pub const COLUMNS: [&str; 11] = [
    "id",
    "member_id",
    "kind",
    "amount",
    "earned",
    "balance",
    "reason",
    "source",
    "reverses",
    "actor",
    "created_at",
];

/// The settled entries by member, each member's oldest first, as objects that have the [`COLUMNS`].
#[boxed]
pub async fn rows(db: &Database, page: PageRequest) -> Result<Page<Value>> {
    let after = page.last_ranked()?.map_or((0, 0), |(number, member_id)| (member_id, number));
    let entries =
        store::entries_after(&mut Reader::Peeking(Some(db)), after, i64::MAX, page.rows_to_fetch()).await?;
    let Page { items, next_cursor } = page.page(entries, |entry| (entry.number, entry.member_id.get()));
    let settled = items.iter().filter(|entry| entry.status == Status::Settled);
    let row = |entry: &Entry| {
        let mut row = json!(entry);
        row["actor"] = json!(entry.actor);
        row
    };
    Ok(Page { items: settled.map(row).collect(), next_cursor })
}

/// The balance of each of these members who has an account.
#[boxed]
pub async fn balances(db: &Database, ids: &[MemberId]) -> Result<HashMap<MemberId, i64>> {
    let accounts: Vec<Account> = db.all(store::select_accounts(ids.iter().copied())).await?;
    Ok(accounts.iter().map(|account| (account.member_id, account.totals.balance)).collect())
}
