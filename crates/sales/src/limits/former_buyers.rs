//! A sale's limits stay with the phone or subject (the *handle*) that its buyer signed in with.
//!
//! When a member gives up a handle, what they have used of each sale is noted under its keyed hash. Whoever
//! takes the handle before the sale ends carries that usage on.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jishi_kernel::{Id, MemberId, Result, SaleId, Timestamp};
use jishi_platform::Platform;
use jishi_platform::db::{Sql, Transaction};
use jishi_platform::jobs::Job;

use super::Usage;
use super::store::{self, FormerBuyer, UsageRow};
use crate::gate::Gate;
use crate::sale;

/// An order that was queued just before the end is judged later.
const CARRIED_AFTER_END: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Copy)]
pub struct HandleOf {
    pub member_id: MemberId,
    pub handle_hash: i64,
}

type Usages = BTreeMap<(MemberId, SaleId), Usage>;

/// For handles that were changed or cleared.
pub async fn release(transaction: &mut Transaction, handles: &[HandleOf], now: Timestamp) -> Result<()> {
    if handles.is_empty() {
        return Ok(());
    }
    let members = Vec::from_iter(handles.iter().map(|handle| handle.member_id));
    let usages = usages_of(transaction, &members, now).await?;
    note(transaction, handles, &usages, Some, now).await
}

/// For an erasure, after which nothing links a hash to the member. They have a 202 in each of `queued_in`.
pub(crate) async fn release_for_good(
    transaction: &mut Transaction,
    member_id: MemberId,
    handle_hashes: &[i64],
    queued_in: &[SaleId],
    now: Timestamp,
) -> Result<()> {
    let mut usages = usages_of(transaction, &[member_id], now).await?;
    for &(_, sale_id) in usages.keys() {
        let unlink =
            Sql::new("UPDATE sales_former_buyer SET member_id = NULL WHERE sale_id = ? AND member_id = ?");
        transaction.execute(unlink.bind(sale_id.get()).bind(member_id.get())).await?;
    }
    for &sale_id in queued_in {
        usages.entry((member_id, sale_id)).or_default().has_order = true;
    }
    let handles =
        Vec::from_iter(handle_hashes.iter().map(|&handle_hash| HandleOf { member_id, handle_hash }));
    note(transaction, &handles, &usages, |_| None, now).await
}

async fn usages_of(transaction: &mut Transaction, members: &[MemberId], now: Timestamp) -> Result<Usages> {
    let mut rows: Vec<UsageRow> = transaction.all(store::select_own(members, now)).await?;
    rows.extend(transaction.all::<UsageRow>(store::select_carried(members)).await?);
    let mut usages = Usages::new();
    for row in rows {
        usages.entry((row.member_id, row.sale_id)).or_default().add(row.usage);
    }
    Ok(usages)
}

async fn note(
    transaction: &mut Transaction,
    handles: &[HandleOf],
    usages: &Usages,
    stored_id: fn(MemberId) -> Option<MemberId>,
    now: Timestamp,
) -> Result<()> {
    let mut buyers = Vec::new();
    for &HandleOf { member_id, handle_hash } in handles {
        let own = usages.range((member_id, SaleId::new(0))..=(member_id, SaleId::new(i64::MAX)));
        // It replaces what the handle's earlier holder left, since the member's usage includes that.
        for (&(_, sale_id), &usage) in own.filter(|(_, usage)| **usage != Usage::default()) {
            buyers.push(FormerBuyer { handle_hash, sale_id, member_id: stored_id(member_id), usage });
        }
    }
    store::save_former_buyers(transaction, buyers.into_iter(), now).await
}

/// For handles that members have just taken.
pub async fn carry_over(
    platform: &Platform,
    transaction: &mut Transaction,
    handles: &[HandleOf],
) -> Result<()> {
    if handles.is_empty() {
        return Ok(());
    }
    let takers = BTreeMap::from_iter(handles.iter().map(|handle| (handle.handle_hash, handle.member_id)));
    let buyers: Vec<FormerBuyer> =
        transaction.all(store::select_former_buyers(takers.keys().copied())).await?;
    let mut usages = Usages::new();
    for buyer in buyers {
        // A member who takes their own handle back has those orders already.
        if let Some(&taker) = takers.get(&buyer.handle_hash).filter(|taker| Some(**taker) != buyer.member_id)
        {
            usages.entry((taker, buyer.sale_id)).or_default().merge(buyer.usage);
        }
    }
    if usages.is_empty() {
        return Ok(());
    }

    let members = Vec::from_iter(usages.keys().map(|(member_id, _)| *member_id));
    for earlier in transaction.all::<UsageRow>(store::select_carried(&members)).await? {
        usages.entry((earlier.member_id, earlier.sale_id)).and_modify(|usage| usage.merge(earlier.usage));
    }
    // The gate's marker is only a hint, so it may come before the commit. It is set before any sale is locked.
    Gate::new(platform).mark_barred(usages.keys().copied()).await;
    let sales = BTreeSet::from_iter(usages.keys().map(|(_, sale_id)| *sale_id));
    sale::store::note_barred_buyers(transaction, &Vec::from_iter(sales)).await?;
    let rows = usages.into_iter().map(|((member_id, sale_id), usage)| UsageRow { member_id, sale_id, usage });
    store::save_carried(transaction, rows, platform.clock.now()).await
}

pub(crate) fn forgetting() -> Job {
    Job::new("sales.forget_former_buyers", Duration::from_secs(60), |platform| async move {
        let now = platform.clock.now();
        for (table, ended_by) in
            [("sales_former_buyer", now), ("sales_carried_usage", now - CARRIED_AFTER_END)]
        {
            for sale_id in platform.db.all::<i64>(store::select_ended(table, ended_by)).await? {
                let delete = Sql::new("DELETE FROM ").push(table).push(" WHERE sale_id = ?");
                platform.db.execute(delete.bind(sale_id)).await?;
            }
        }
        Ok(())
    })
}
