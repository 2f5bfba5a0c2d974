//! Checks each member's counts against their relations.

use std::collections::BTreeMap;

use jishi_events::FollowsRecounted;
use jishi_kernel::{Actor, Id, MemberId, Message, Result, boxed};
use jishi_platform::Platform;
use jishi_platform::cache::Invalidation;
use jishi_platform::db::{Sql, Table, Transaction};
use jishi_platform::reconcile::{Check, Discrepancy, Reconciliation};

use crate::errors;
use crate::model::{Counts, MemberState, RelationKind};
use crate::store::{LockedMembers, MemberRow};

const COUNTS: Check = Check { name: "social.counts", title: errors::counts_check };
const MEMBERS_PER_READ: i64 = 1024;

/// Counts the relations of the members from `first` to `last`.
async fn count(
    transaction: &mut Transaction,
    first: MemberId,
    last: MemberId,
) -> Result<BTreeMap<MemberId, Counts>> {
    let in_range = |text| Sql::new(text).bind(first).bind(last);
    let own = in_range(
        "SELECT member_id, kind, COUNT(*) FROM social_relation WHERE member_id BETWEEN ? AND ? GROUP BY member_id, kind",
    );
    let of_others = in_range(
        "SELECT other_member_id, kind, COUNT(*) FROM social_relation WHERE other_member_id BETWEEN ? AND ? \
         GROUP BY other_member_id, kind",
    );
    let mut counts = BTreeMap::<MemberId, Counts>::new();
    for (id, kind, count) in transaction.all::<(MemberId, RelationKind, i64)>(own).await? {
        match kind {
            RelationKind::Follow => counts.entry(id).or_default().following_count = count,
            RelationKind::Block => counts.entry(id).or_default().block_count = count,
        }
    }
    for (id, kind, count) in transaction.all::<(MemberId, RelationKind, i64)>(of_others).await? {
        if kind == RelationKind::Follow {
            counts.entry(id).or_default().follower_count = count;
        }
    }
    Ok(counts)
}

fn describe(counts: Counts) -> Message {
    errors::counts(counts.follower_count, counts.following_count, counts.block_count)
}

#[boxed]
pub async fn reconcile(platform: &Platform, run: &mut Reconciliation) -> Result<()> {
    let mut next = Some(MemberId::new(1));
    while let Some(first) = next {
        let mut snapshot = platform.db.snapshot().await?;
        let page = MemberRow::select()
            .and_compare(MemberRow::MEMBER_ID, ">=", first)
            .push(" ORDER BY member_id LIMIT ?")
            .bind(MEMBERS_PER_READ);
        let rows: Vec<MemberRow> = snapshot.all(page).await?;
        // The last range is open, so that relations whose member has no row are found too.
        let last = rows.last().map_or(MemberId::new(i64::MAX), |row| row.member_id);
        let mut actual_counts = count(&mut snapshot, first, last).await?;
        drop(snapshot);

        run.count(errors::members_with_relations(), rows.len());
        let stored_counts = BTreeMap::from_iter(rows.iter().map(|row| (row.member_id, row.state.counts)));
        for id in stored_counts.keys() {
            actual_counts.entry(*id).or_default();
        }
        for (id, actual) in actual_counts {
            let stored = stored_counts.get(&id).copied().unwrap_or_default();
            if stored != actual {
                let detail = errors::counts_differ(describe(stored), describe(actual));
                let discrepancy = Discrepancy { check: COUNTS, subject: format!("members/{id}"), detail };
                let is_repaired = run.try_repair(|actor| repair(platform, id, &discrepancy, actor)).await?;
                run.report(&discrepancy, is_repaired);
            }
        }
        next = last.get().checked_add(1).map(MemberId::new);
    }
    Ok(())
}

async fn repair(platform: &Platform, id: MemberId, discrepancy: &Discrepancy, actor: &Actor) -> Result<bool> {
    let mut write = platform.write().await?;
    let locked = LockedMembers::lock(&mut write, &[id]).await?;
    let counts = count(&mut write, id, id).await?.remove(&id).unwrap_or_default();
    let state = MemberState { counts, ..locked.state_of(id) };
    locked.save(&mut write, vec![(id, state)], platform.clock.now()).await?;
    write.invalidate(Invalidation::of_memo::<Counts>(id.get()));
    write.emit(FollowsRecounted { member_id: id });
    write.audit(discrepancy.audit(actor));
    write.commit().await.map(|()| true)
}
