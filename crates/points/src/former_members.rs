//! Links a member who gives up a phone or subject (a *handle*) to the member who takes it next, their *successor*.
//!
//! The table is not sharded, so no statement joins it with accounts or entries.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jishi_kernel::{MemberId, Result, Timestamp, boxed};
use jishi_platform::db::{Sql, Table, Transaction};
use jishi_platform::jobs::Job;

use crate::account::Account;
use crate::store;

const RETENTION: Duration = Duration::from_secs(180 * 24 * 3600);

#[derive(Clone, Copy, Table)]
#[table("points_former_member")]
pub(crate) struct FormerMemberRow {
    #[column(key)]
    pub handle_hash: i64,
    #[column(key)]
    pub member_id: MemberId,
    pub successor_member_id: Option<MemberId>,
    /// How much of what the member owes was collected from successors. Each of their rows has the whole sum.
    pub collected: i64,
    pub expires_at: Timestamp,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

pub(crate) fn select_by_successors(ids: impl IntoIterator<Item = MemberId>) -> Sql {
    FormerMemberRow::select().push(" WHERE successor_member_id IN").push_list(BTreeSet::from_iter(ids))
}

/// Records that each member has given up the handle with that hash.
#[boxed]
pub async fn release(
    transaction: &mut Transaction,
    handles: &[(MemberId, i64)],
    now: Timestamp,
) -> Result<()> {
    if handles.is_empty() {
        return Ok(());
    }
    let members = Vec::from_iter(handles.iter().map(|(member_id, _)| *member_id));
    let accounts: Vec<Account> = transaction.all(store::select_accounts(members.clone())).await?;
    let with_entries = BTreeSet::from_iter(
        accounts.iter().filter(|account| account.totals.last_number > 0).map(|account| account.member_id),
    );
    let mut inherited: Vec<FormerMemberRow> = transaction.all(select_by_successors(members)).await?;
    // Of several rows for one predecessor, the one that expires last is copied.
    inherited.sort_by_key(|row| row.expires_at);
    let stored = BTreeSet::from_iter(inherited.iter().map(|row| (row.handle_hash, row.member_id)));

    let mut rows = BTreeMap::new();
    for &(member_id, handle_hash) in handles {
        // The handle also passes on the member's own predecessors, so one query finds a whole chain.
        for row in inherited.iter().filter(|row| row.successor_member_id == Some(member_id)) {
            let key = (handle_hash, row.member_id);
            if !stored.contains(&key) {
                rows.insert(key, FormerMemberRow { handle_hash, created_at: now, updated_at: now, ..*row });
            }
        }
        if with_entries.contains(&member_id) {
            let row = FormerMemberRow {
                handle_hash,
                member_id,
                successor_member_id: None,
                collected: 0,
                expires_at: now + RETENTION,
                created_at: now,
                updated_at: now,
            };
            rows.insert((handle_hash, member_id), row);
        }
    }
    transaction.replace_rows::<FormerMemberRow>(&Vec::from_iter(rows.into_values())).await
}

/// Makes each member the successor of all who have given up the handle with that hash.
#[boxed]
pub async fn link_successors(
    transaction: &mut Transaction,
    handles: &[(MemberId, i64)],
    now: Timestamp,
) -> Result<()> {
    if handles.is_empty() {
        return Ok(());
    }
    let hashes = Vec::from_iter(handles.iter().map(|(_, handle_hash)| *handle_hash));
    let rows: Vec<FormerMemberRow> =
        transaction.all(FormerMemberRow::select().and_in(FormerMemberRow::HANDLE_HASH, &hashes)).await?;
    let released = BTreeSet::from_iter(rows.iter().map(|row| row.handle_hash));
    for &(member_id, handle_hash) in handles {
        if released.contains(&handle_hash) {
            let link = FormerMemberRow::update()
                .set(FormerMemberRow::SUCCESSOR_MEMBER_ID, Some(member_id))
                .set(FormerMemberRow::UPDATED_AT, now)
                .and_eq(FormerMemberRow::HANDLE_HASH, handle_hash);
            transaction.execute(link).await?;
        }
    }
    Ok(())
}

pub(crate) fn cleanup_job() -> Job {
    Job::deleting_expired("points.forget_former_members", FormerMemberRow::TABLE)
}
