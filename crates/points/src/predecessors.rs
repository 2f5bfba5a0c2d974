//! What a member takes over from the erased members who had their phone or subject: their *predecessors*.
//!
//! A predecessor's account is read when the award is given, since a refund can follow the erasure.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use jishi_kernel::{MemberId, Result, Timestamp};
use jishi_platform::db::{Database, Table, Transaction};

use crate::account::Account;
use crate::batch::PostingBatch;
use crate::entry::Kind;
use crate::former_members::{FormerMemberRow, select_by_successors};
use crate::posting::{Intent, Posting};
use crate::store;

/// The source of the award for a complete profile.
pub const PROFILE_SOURCE: &str = "profile";

/// One query for a member without predecessors.
pub async fn have_checked_in(db: &Database, member_id: MemberId, day: Date) -> Result<bool> {
    let rows: Vec<FormerMemberRow> = db.all(select_by_successors([member_id])).await?;
    if rows.is_empty() {
        return Ok(false);
    }
    let select = store::select_accounts(rows.iter().map(|row| row.member_id));
    let accounts: Vec<Account> = db.all(select).await?;
    Ok(accounts.iter().any(|account| account.is_erased && account.totals.checked_in_on >= Some(day)))
}

/// The predecessors of the members to whom one transaction gives awards.
#[derive(Default)]
pub struct Predecessors {
    /// Includes former holders who are not erased. Only their accounts show that.
    by_successor: BTreeMap<MemberId, BTreeSet<MemberId>>,
    /// For each predecessor, what successors have paid so far.
    collected: BTreeMap<MemberId, i64>,
    changed: BTreeSet<MemberId>,
}

impl Predecessors {
    /// Call this before any account is locked, as an erasure takes its locks in that order.
    pub async fn lock(transaction: &mut Transaction, successors: Vec<MemberId>) -> Result<Self> {
        let mut predecessors = Self::default();
        if successors.is_empty() {
            return Ok(predecessors);
        }
        for row in transaction.all::<FormerMemberRow>(select_by_successors(successors)).await? {
            // A member can take their own handle back.
            if let Some(successor) = row.successor_member_id.filter(|id| *id != row.member_id) {
                predecessors.by_successor.entry(successor).or_default().insert(row.member_id);
            }
        }
        let ids = predecessors.ids();
        if ids.is_empty() {
            return Ok(predecessors);
        }
        let select = FormerMemberRow::select().and_in(FormerMemberRow::MEMBER_ID, &ids).for_update();
        for row in transaction.all::<FormerMemberRow>(select).await? {
            let collected = predecessors.collected.entry(row.member_id).or_default();
            *collected = row.collected.max(*collected);
        }
        Ok(predecessors)
    }

    /// The batch must lock these accounts, and load their entries with [`PROFILE_SOURCE`].
    pub fn ids(&self) -> Vec<MemberId> {
        self.by_successor.values().flatten().copied().collect()
    }

    /// Posts to the batch, without what a predecessor was already given, and collecting what they still owe.
    ///
    /// A refusal is ignored, since it means that nothing is due.
    pub fn post(&mut self, batch: &mut PostingBatch, mut posting: Posting) {
        let debts = self.debts(batch, posting.member_id);
        if matches!(posting.intent, Intent::Award { kind: Kind::ProfileCompleted, .. }) {
            posting.is_already_paid = debts.iter().any(|(id, _)| batch.find(*id, PROFILE_SOURCE).is_some());
        }
        posting.predecessors_owed = debts.iter().map(|(_, owed)| *owed).fold(0, i64::saturating_add);
        let own_owed = batch.account(posting.member_id).map_or(0, |account| account.totals.owed);
        let Ok(entry) = batch.post(&posting) else { return };
        // An event that is delivered again gets its first entry, and collects nothing.
        if entry.id != posting.id || posting.collection_id.is_none() {
            return;
        }
        // The member's own debt is paid first.
        let mut left = entry.amount - own_owed;
        for (id, owed) in debts {
            let paid = owed.min(left);
            if paid > 0 {
                left -= paid;
                *self.collected.entry(id).or_default() += paid;
                self.changed.insert(id);
            }
        }
    }

    /// Each erased predecessor of the member, and what is left to collect for them.
    fn debts(&self, batch: &PostingBatch, member_id: MemberId) -> Vec<(MemberId, i64)> {
        let mut debts = Vec::new();
        for id in self.by_successor.get(&member_id).into_iter().flatten() {
            let account = batch.account(*id).filter(|account| account.is_erased);
            if let (Some(account), Some(collected)) = (account, self.collected.get(id)) {
                debts.push((*id, (account.totals.owed - collected).max(0)));
            }
        }
        debts
    }

    pub async fn save(self, transaction: &mut Transaction, now: Timestamp) -> Result<()> {
        for id in self.changed {
            let update = FormerMemberRow::update()
                .set(FormerMemberRow::COLLECTED, self.collected[&id])
                .set(FormerMemberRow::UPDATED_AT, now)
                .and_eq(FormerMemberRow::MEMBER_ID, id);
            transaction.execute(update).await?;
        }
        Ok(())
    }
}
