//! Removing the relations of an erased member.
//!
//! A member can have millions of followers. So the erasure only marks the member, which refuses new relations, and
//! stores a row. The relations are then removed in batches, and a job finishes what the request leaves.

use std::time::Duration;

use jishi_kernel::{Id, MemberId, Result, Timestamp, boxed};
use jishi_platform::batcher::BatchHandler;
use jishi_platform::db::{Table, retrying};
use jishi_platform::{Write, bulk};

use crate::Social;
use crate::model::{Action, Change, MemberState, RelationKind};
use crate::store::{LockedMembers, RelationRow};

pub const JOB_INTERVAL: Duration = Duration::from_secs(60);
/// How long the request that erases a member works on their relations.
const FIRST_PASS_TIMEOUT: Duration = Duration::from_secs(3);
const RELATIONS_PER_TRANSACTION: usize = 256;
const ERASURES_PER_RUN: i64 = 1_000;

#[derive(Table)]
#[table("social_erasure")]
struct ErasureRow {
    #[column(key)]
    member_id: MemberId,
    created_at: Timestamp,
}

#[boxed]
pub async fn begin_erasure(write: &mut Write, member_id: MemberId) -> Result<()> {
    let now = write.now();
    let locked = LockedMembers::lock(write, &[member_id]).await?;
    let state = MemberState { is_erased: true, ..locked.state_of(member_id) };
    locked.save(write, vec![(member_id, state)], now).await?;
    write.insert_row(&ErasureRow { member_id, created_at: now }).await
}

fn removal_of(row: &RelationRow) -> Change {
    let action = match row.kind {
        RelationKind::Follow => Action::Unfollow,
        RelationKind::Block => Action::Unblock,
    };
    Change { pair: row.pair(), action }
}

#[boxed]
impl Social {
    /// Makes the first pass, after [`begin_erasure`] has committed.
    pub async fn continue_erasure(&self, member_id: MemberId) {
        let pass = self.platform.in_bulk(self.erase_relations(member_id));
        if let Ok(Err(error)) = tokio::time::timeout(FIRST_PASS_TIMEOUT, pass).await {
            tracing::warn!(%error, "an erased member's follows are left to the job");
        }
    }

    pub(crate) async fn finish_erasures(&self) -> Result<()> {
        let select = ErasureRow::select()
            .and_compare(ErasureRow::MEMBER_ID, ">", MemberId::new(0))
            .push(" ORDER BY member_id LIMIT ?")
            .bind(ERASURES_PER_RUN);
        let mut outcome = Ok(());
        for ErasureRow { member_id, .. } in self.platform.db.all(select).await? {
            // One failure must not delay the other erasures.
            outcome = outcome.and(self.erase_relations(member_id).await);
        }
        outcome
    }

    async fn erase_relations(&self, member_id: MemberId) -> Result<()> {
        let db = &self.platform.db;
        let own = RelationRow::select().and_eq(RelationRow::MEMBER_ID, member_id);
        let of_others = RelationRow::select().and_eq(RelationRow::OTHER_MEMBER_ID, member_id);
        for select in [own, of_others] {
            loop {
                let count = bulk::step_rows(RELATIONS_PER_TRANSACTION) as i64;
                let rows: Vec<RelationRow> = db.all(select.clone().push(" LIMIT ?").bind(count)).await?;
                if rows.is_empty() {
                    break;
                }
                let removals = Vec::from_iter(rows.iter().map(removal_of));
                retrying(|| self.handler.settle(&removals)).await?;
            }
        }
        db.execute(ErasureRow::delete().and_eq(ErasureRow::MEMBER_ID, member_id)).await.map(drop)
    }
}
