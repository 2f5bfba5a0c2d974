//! The lists of a member's relations, the newest first. They check no permission.

use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{MemberId, Result, Timestamp, boxed};
use jishi_platform::db::{Columns, Sql, Table};
use serde::Serialize;

use crate::Social;
use crate::model::{Counts, RelationKind};
use crate::store::RelationRow;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RelationList {
    Followers,
    Following,
    Blocks,
}

impl RelationList {
    /// Its length, for the member who has these counts.
    pub fn length(self, counts: Counts) -> i64 {
        match self {
            Self::Followers => counts.follower_count,
            Self::Following => counts.following_count,
            Self::Blocks => counts.block_count,
        }
    }
}

/// The other member of a relation.
#[derive(Serialize)]
pub struct Related {
    pub member_id: MemberId,
    pub created_at: Timestamp,
}

#[boxed]
impl Social {
    pub async fn list(
        &self,
        list: RelationList,
        member_id: MemberId,
        page: PageRequest,
    ) -> Result<Page<Related>> {
        let by_member = || RelationRow::select_from("social_relation /*! FORCE INDEX (idx_member) */");
        let (select, column, kind) = match list {
            RelationList::Followers => {
                (RelationRow::select(), RelationRow::OTHER_MEMBER_ID, RelationKind::Follow)
            }
            RelationList::Following => (by_member(), RelationRow::MEMBER_ID, RelationKind::Follow),
            RelationList::Blocks => (by_member(), RelationRow::MEMBER_ID, RelationKind::Block),
        };
        let select = select
            .and_eq(column, member_id)
            .and_eq(RelationRow::KIND, kind)
            .and_compare_if_some(RelationRow::ID, "<", page.last)
            .push(" ORDER BY id DESC LIMIT ?")
            .bind(page.rows_to_fetch());
        let rows: Vec<RelationRow> = self.platform.db.all(select).await?;
        let Page { items: rows, next_cursor } = page.page(rows, |row| row.id);
        let to_related = |row: RelationRow| Related {
            member_id: if list == RelationList::Followers { row.member_id } else { row.other_member_id },
            created_at: row.created_at,
        };
        Ok(Page { items: rows.into_iter().map(to_related).collect(), next_cursor })
    }

    /// Those of `other_ids` who follow the member.
    pub async fn followers_among(
        &self,
        member_id: MemberId,
        other_ids: &[MemberId],
    ) -> Result<Vec<MemberId>> {
        // With `kind` in the condition, the database might read all the followers of a famous member.
        let select = Sql::new("SELECT member_id, kind FROM social_relation /*! FORCE INDEX (PRIMARY) */")
            .and_in(RelationRow::MEMBER_ID, other_ids)
            .and_eq(RelationRow::OTHER_MEMBER_ID, member_id);
        let relations: Vec<(MemberId, RelationKind)> = self.platform.db.all(select).await?;
        let follows = relations.into_iter().filter(|(_, kind)| *kind == RelationKind::Follow);
        Ok(follows.map(|(id, _)| id).collect())
    }
}
