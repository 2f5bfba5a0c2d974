//! What follows a phone or another identity (a *handle*) from one member to the next: the limits of sales, owed points, and a ban.

use jishi_accounts::account::handle_hash::{self, HandleHasher};
use jishi_accounts::account::{AccountChanges, Handle, IdentityKind};
use jishi_kernel::{Actor, Caller, MemberId, Result, Timestamp, boxed};
use jishi_platform::{Platform, Write};
use jishi_points::former_members;
use jishi_profiles::MemberStatus;
use jishi_sales::former_buyers::{self, MemberHandle};
use jishi_transfer::AccountWriter;

use crate::errors;

pub struct AccountSaver;

#[boxed]
impl AccountWriter for AccountSaver {
    async fn save(
        &self,
        platform: &Platform,
        write: &mut Write,
        changes: &AccountChanges,
        actor: &Actor,
        reason: Option<&str>,
    ) -> Result<()> {
        save_accounts(platform, write, changes, actor, reason).await
    }
}

/// Stores `changes`, and moves the sale limits, owed points and bans of each handle that changes its holder.
pub async fn save_accounts(
    platform: &Platform,
    write: &mut Write,
    changes: &AccountChanges,
    actor: &Actor,
    reason: Option<&str>,
) -> Result<()> {
    // First, since it waits for a transaction that is giving up one of the handles.
    changes.save(write, actor, reason).await?;
    let released = changes.released_handles();
    let taken = changes.taken_handles();
    if released.is_empty() && taken.is_empty() {
        return Ok(());
    }
    let now = platform.clock.now();
    let hasher = HandleHasher::load(write, now).await?;
    let hashed = |(member_id, handle): (MemberId, Handle)| MemberHandle {
        member_id,
        handle_hash: hasher.hash(&handle),
    };
    let released = Vec::from_iter(released.into_iter().map(hashed));
    let taken = Vec::from_iter(taken.into_iter().map(hashed));

    let banned =
        handle_hash::banned_among(write, taken.iter().map(|handle| handle.handle_hash).collect()).await?;
    if !banned.is_empty() {
        // Staff and services may let that person back.
        if matches!(actor.caller, Caller::Member(_)) {
            let is_banned_phone = |(_, handle): &(MemberId, Handle)| {
                handle.kind == IdentityKind::Phone && banned.contains(&hasher.hash(handle))
            };
            return Err(match changes.taken_handles().iter().any(is_banned_phone) {
                true => errors::phone_banned(),
                false => jishi_accounts::errors::wechat_banned(),
            });
        }
        handle_hash::lift_bans(write, banned).await?;
    }
    former_buyers::release(write, &released, now).await?;
    former_buyers::carry_over(platform, write, &taken).await?;
    former_members::release(write, &as_pairs(&released), now).await?;
    former_members::link_successors(write, &as_pairs(&taken), now).await
}

fn as_pairs(handles: &[MemberHandle]) -> Vec<(MemberId, i64)> {
    handles.iter().map(|handle| (handle.member_id, handle.handle_hash)).collect()
}

/// Call this in an erasure, before the account is deleted. Returns the hashes of the member's handles.
pub async fn release_all(
    write: &mut Write,
    id: MemberId,
    status: MemberStatus,
    now: Timestamp,
) -> Result<Vec<i64>> {
    let hasher = HandleHasher::load(write, now).await?;
    let mut hashes = Vec::new();
    for handle in handle_hash::handles_of(write, id).await? {
        let hash = hasher.hash(&handle);
        // A subject leaves a tombstone whatever the status.
        if status == MemberStatus::Disabled && handle.kind != IdentityKind::Subject {
            handle_hash::ban_phone(write, hash, now).await?;
        }
        hashes.push(hash);
    }
    let released = Vec::from_iter(hashes.iter().map(|hash| (id, *hash)));
    former_members::release(write, &released, now).await?;
    Ok(hashes)
}
