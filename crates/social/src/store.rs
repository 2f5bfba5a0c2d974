//! The tables of relations and of counts.

use std::collections::{BTreeMap, HashSet};

use jishi_kernel::{Error, MemberId, Result, Timestamp, boxed};
use jishi_platform::db::{Sql, Table, Transaction, Value};

use crate::model::{MemberState, Pair, RelationKind};

const PAIRS_PER_STATEMENT: usize = 128;

#[derive(Table)]
#[table("social_relation")]
pub struct RelationRow {
    #[column(key)]
    pub member_id: MemberId,
    #[column(key)]
    pub other_member_id: MemberId,
    pub kind: RelationKind,
    pub id: i64,
    pub created_at: Timestamp,
}

impl RelationRow {
    pub fn pair(&self) -> Pair {
        Pair { member_id: self.member_id, other_member_id: self.other_member_id }
    }
}

#[derive(Table)]
#[table("social_member")]
pub struct MemberRow {
    #[column(key)]
    pub member_id: MemberId,
    #[column(flatten)]
    pub state: MemberState,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// The rows that some members had when they were locked.
pub struct LockedMembers(BTreeMap<MemberId, MemberRow>);

impl LockedMembers {
    pub async fn lock(transaction: &mut Transaction, ids: &[MemberId]) -> Result<Self> {
        let select = MemberRow::select().and_in(MemberRow::MEMBER_ID, ids).push(" ORDER BY member_id");
        let rows: Vec<MemberRow> = transaction.all(select.for_update()).await?;
        Ok(Self(rows.into_iter().map(|row| (row.member_id, row)).collect()))
    }

    pub fn states(&self) -> BTreeMap<MemberId, MemberState> {
        self.0.iter().map(|(id, row)| (*id, row.state)).collect()
    }

    pub fn state_of(&self, id: MemberId) -> MemberState {
        self.0.get(&id).map(|row| row.state).unwrap_or_default()
    }

    /// A missing row could not be locked. If another transaction has made it meanwhile, this one starts again.
    pub async fn save(
        &self,
        transaction: &mut Transaction,
        states: Vec<(MemberId, MemberState)>,
        now: Timestamp,
    ) -> Result<()> {
        let to_row = |(member_id, state)| {
            let created_at = self.0.get(&member_id).map_or(now, |row| row.created_at);
            MemberRow { member_id, state, created_at, updated_at: now }
        };
        let (stored, new): (Vec<_>, Vec<_>) =
            states.into_iter().map(to_row).partition(|row| self.0.contains_key(&row.member_id));
        transaction.insert_rows::<MemberRow>(&new).await.map_err(Error::retry_if_duplicate)?;
        transaction.replace_rows::<MemberRow>(&stored).await
    }
}

fn where_pair_in(sql: Sql, pairs: &[Pair]) -> Sql {
    let values = pairs.iter().map(|pair| [Value::from(pair.member_id), Value::from(pair.other_member_id)]);
    sql.push(" WHERE ").push_any("(member_id = ? AND other_member_id = ?)", values)
}

/// The relations between the members of each pair, in both directions.
pub async fn find_between(
    transaction: &mut Transaction,
    pairs: &[Pair],
) -> Result<BTreeMap<Pair, RelationKind>> {
    let mut both_ways = Vec::from_iter(pairs.iter().flat_map(|pair| [*pair, pair.reversed()]));
    both_ways.sort_unstable();
    both_ways.dedup();
    let mut found = BTreeMap::new();
    for pairs in both_ways.chunks(PAIRS_PER_STATEMENT) {
        let rows: Vec<RelationRow> = transaction.all(where_pair_in(RelationRow::select(), pairs)).await?;
        found.extend(rows.iter().map(|row| (row.pair(), row.kind)));
    }
    Ok(found)
}

pub async fn delete(transaction: &mut Transaction, pairs: &[Pair]) -> Result<()> {
    for pairs in pairs.chunks(PAIRS_PER_STATEMENT) {
        transaction.execute(where_pair_in(RelationRow::delete(), pairs)).await?;
    }
    Ok(())
}

/// Those of `pairs` in which either member blocks the other. It reads the database, and not the cache.
#[boxed]
pub async fn blocked_pairs(
    transaction: &mut Transaction,
    pairs: &[(MemberId, MemberId)],
) -> Result<HashSet<(MemberId, MemberId)>> {
    let to_pair = |&(member_id, other_member_id): &(MemberId, MemberId)| Pair { member_id, other_member_id };
    let pairs = Vec::from_iter(pairs.iter().map(to_pair));
    let relations = find_between(transaction, &pairs).await?;
    let is_block = |pair: Pair| relations.get(&pair) == Some(&RelationKind::Block);
    let blocked = pairs.into_iter().filter(|pair| is_block(*pair) || is_block(pair.reversed()));
    Ok(blocked.map(|pair| (pair.member_id, pair.other_member_id)).collect())
}
