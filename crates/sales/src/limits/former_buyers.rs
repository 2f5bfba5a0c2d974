//! A sale's limits stay with the phone or subject (the *handle*) that its buyer signed in with.
//!
//! When a member gives up a handle, what they have used of each sale is stored under its keyed hash. A member
//! who takes the handle before the sale ends takes over that usage.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jishi_kernel::{Id, MemberId, Result, SaleId, Timestamp, boxed};
use jishi_platform::Platform;
use jishi_platform::db::{Table, Transaction};
use jishi_platform::jobs::Job;

use super::store::{self, CarriedUsageRow, FormerBuyerRow, MemberUsage};
use super::usage::Usage;
use crate::gate::Gate;
use crate::sale;

/// Carried usage outlives its sale, since an order that was queued just before the end is decided later.
const CARRIED_AFTER_END: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Copy)]
pub struct MemberHandle {
    pub member_id: MemberId,
    pub handle_hash: i64,
}

type Usages = BTreeMap<(MemberId, SaleId), Usage>;

/// Stores the usage of members who have changed or cleared these handles.
#[boxed]
pub async fn release(transaction: &mut Transaction, handles: &[MemberHandle], now: Timestamp) -> Result<()> {
    if handles.is_empty() {
        return Ok(());
    }
    let members = Vec::from_iter(handles.iter().map(|handle| handle.member_id));
    let usages = usages_of(transaction, &members, now).await?;
    save_former_buyers(transaction, handles, &usages, Some, now).await
}

/// Like [`release`], but afterwards no row links a hash to the member. They hold a 202 in each of `queued_in`.
pub(crate) async fn release_on_erasure(
    transaction: &mut Transaction,
    member_id: MemberId,
    handle_hashes: &[i64],
    queued_in: &[SaleId],
    now: Timestamp,
) -> Result<()> {
    let mut usages = usages_of(transaction, &[member_id], now).await?;
    for &(_, sale_id) in usages.keys() {
        let unlink = FormerBuyerRow::update()
            .set(FormerBuyerRow::MEMBER_ID, None)
            .and_eq(FormerBuyerRow::SALE_ID, sale_id)
            .and_eq(FormerBuyerRow::MEMBER_ID, member_id);
        transaction.execute(unlink).await?;
    }
    for &sale_id in queued_in {
        let usage = usages.entry((member_id, sale_id)).or_default();
        usage.live_orders = usage.live_orders.max(1);
    }
    let handles =
        Vec::from_iter(handle_hashes.iter().map(|&handle_hash| MemberHandle { member_id, handle_hash }));
    save_former_buyers(transaction, &handles, &usages, |_| None, now).await
}

async fn usages_of(transaction: &mut Transaction, members: &[MemberId], now: Timestamp) -> Result<Usages> {
    let mut rows: Vec<MemberUsage> = transaction.all(store::select_own(members, now)).await?;
    rows.extend(transaction.all::<MemberUsage>(store::select_carried(members)).await?);
    let mut usages = Usages::new();
    for row in rows {
        usages.entry((row.member_id, row.sale_id)).or_default().add(row.usage);
    }
    Ok(usages)
}

async fn save_former_buyers(
    transaction: &mut Transaction,
    handles: &[MemberHandle],
    usages: &Usages,
    stored_id: fn(MemberId) -> Option<MemberId>,
    now: Timestamp,
) -> Result<()> {
    let mut buyers = Vec::new();
    for &MemberHandle { member_id, handle_hash } in handles {
        let own = usages.range((member_id, SaleId::new(0))..=(member_id, SaleId::new(i64::MAX)));
        // The row replaces what the handle's earlier holder left, since the member's usage includes that.
        for (&(_, sale_id), &usage) in own.filter(|(_, usage)| **usage != Usage::default()) {
            buyers.push(FormerBuyerRow {
                handle_hash,
                sale_id,
                member_id: stored_id(member_id),
                usage,
                created_at: now,
                updated_at: now,
            });
        }
    }
    transaction.replace_rows::<FormerBuyerRow>(&buyers).await
}

/// Gives members the usage that is stored under the handles that they have just taken.
#[boxed]
pub async fn carry_over(
    platform: &Platform,
    transaction: &mut Transaction,
    handles: &[MemberHandle],
) -> Result<()> {
    if handles.is_empty() {
        return Ok(());
    }
    let takers = BTreeMap::from_iter(handles.iter().map(|handle| (handle.handle_hash, handle.member_id)));
    let hashes = Vec::from_iter(takers.keys().copied());
    let buyers: Vec<FormerBuyerRow> =
        transaction.all(FormerBuyerRow::select().and_in(FormerBuyerRow::HANDLE_HASH, &hashes)).await?;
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
    for earlier in transaction.all::<MemberUsage>(store::select_carried(&members)).await? {
        usages.entry((earlier.member_id, earlier.sale_id)).and_modify(|usage| usage.merge(earlier.usage));
    }
    // The gate's marker is only a hint, so it may come before the commit. It is set before any sale is locked.
    Gate::new(platform).mark_barred(usages.keys().copied()).await;
    let sales = BTreeSet::from_iter(usages.keys().map(|(_, sale_id)| *sale_id));
    sale::store::set_has_barred_buyers(transaction, &Vec::from_iter(sales)).await?;
    let now = platform.clock.now();
    let row = |((member_id, sale_id), usage)| CarriedUsageRow {
        member_id,
        sale_id,
        usage,
        created_at: now,
        updated_at: now,
    };
    transaction.replace_rows::<CarriedUsageRow>(&Vec::from_iter(usages.into_iter().map(row))).await
}

pub(crate) fn cleanup_job() -> Job {
    Job::new("sales.forget_former_buyers", Duration::from_secs(60), |platform| async move {
        let now = platform.clock.now();
        store::delete_of_ended_sales::<FormerBuyerRow>(&platform.db, now).await?;
        store::delete_of_ended_sales::<CarriedUsageRow>(&platform.db, now - CARRIED_AFTER_END).await
    })
}
