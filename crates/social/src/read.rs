//! The questions about relations that the cache answers. They check no permission.

use std::sync::Arc;

use jishi_kernel::{Id, MemberId, Result, boxed};
use jishi_platform::db::{Columns, Sql, Table};

use crate::Social;
use crate::caches::{BlockedIds, FollowedIds};
use crate::model::{Counts, Pair, RelationKind};
use crate::store::{MemberRow, RelationRow};

fn sorted(mut ids: Vec<MemberId>) -> Arc<[MemberId]> {
    ids.sort_unstable();
    ids.into()
}

#[boxed]
impl Social {
    pub async fn counts_of(&self, member_id: MemberId) -> Result<Counts> {
        let load = || async {
            let select = Counts::select_from(MemberRow::TABLE).and_eq(MemberRow::MEMBER_ID, member_id);
            Ok(self.platform.db.one(select).await?.unwrap_or_default())
        };
        Ok(*self.counts_cache.get(member_id.get(), load).await?)
    }

    /// Those whom the member follows, in ascending order.
    pub async fn followed_by(&self, member_id: MemberId) -> Result<Arc<[MemberId]>> {
        let load = || async { self.load_set(member_id, RelationKind::Follow).await.map(FollowedIds) };
        Ok(self.followed_cache.get(member_id.get(), load).await?.0.clone())
    }

    /// Those whom the member blocks, in ascending order.
    pub async fn blocked_by(&self, member_id: MemberId) -> Result<Arc<[MemberId]>> {
        let load = || async { self.load_set(member_id, RelationKind::Block).await.map(BlockedIds) };
        Ok(self.blocked_cache.get(member_id.get(), load).await?.0.clone())
    }

    /// Those of `other_ids` who block the member, or whom the member blocks, in the same order.
    pub async fn with_block(&self, member_id: MemberId, other_ids: &[MemberId]) -> Result<Vec<MemberId>> {
        let blocked = self.blocked_by(member_id).await?;
        let cache_ids = Vec::from_iter(other_ids.iter().map(|id| id.get()));
        let load = |positions: Vec<usize>| {
            self.load_blocks(positions.into_iter().map(|position| other_ids[position]).collect())
        };
        let their_blocks = self.blocked_cache.get_many(&cache_ids, load).await?;
        let with_block = other_ids.iter().zip(their_blocks).filter(|(id, theirs)| {
            blocked.binary_search(id).is_ok() || theirs.0.binary_search(&member_id).is_ok()
        });
        Ok(with_block.map(|(id, _)| *id).collect())
    }

    async fn load_set(&self, member_id: MemberId, kind: RelationKind) -> Result<Arc<[MemberId]>> {
        let select = Sql::new("SELECT other_member_id FROM social_relation")
            .and_eq(RelationRow::MEMBER_ID, member_id)
            .and_eq(RelationRow::KIND, kind);
        self.platform.db.all(select).await.map(sorted)
    }

    async fn load_blocks(&self, member_ids: Vec<MemberId>) -> Result<Vec<BlockedIds>> {
        let select = Pair::select_from(RelationRow::TABLE)
            .and_in(RelationRow::MEMBER_ID, &member_ids)
            .and_eq(RelationRow::KIND, RelationKind::Block);
        let pairs: Vec<Pair> = self.platform.db.all(select).await?;
        let blocks_of = |id: &MemberId| {
            let own = pairs.iter().filter(|pair| pair.member_id == *id);
            BlockedIds(sorted(own.map(|pair| pair.other_member_id).collect()))
        };
        Ok(member_ids.iter().map(blocks_of).collect())
    }
}
