//! How the members are spread over the completeness scores.

use std::collections::BTreeMap;

use jishi_kernel::{Caller, Permission, Result, boxed};
use jishi_platform::db::Table;
use serde::Serialize;
use utoipa::ToSchema;

use crate::score_counts::ScoreCountRow;
use crate::{Profiles, reindex};

/// Erased members are not counted.
#[derive(Serialize, ToSchema)]
#[schema(as = CompletenessDistribution)]
pub struct Distribution {
    pub members: i64,
    /// Ascending; scores that no one has are left out.
    pub scores: Vec<ScoreCount>,
    /// While true, some stored scores and filter terms are still those of an earlier schema.
    pub is_recomputing: bool,
}

#[derive(Serialize, ToSchema)]
pub struct ScoreCount {
    pub completeness: i64,
    pub members: i64,
}

#[boxed]
impl Profiles {
    pub async fn distribution(&self, caller: &Caller) -> Result<Distribution> {
        caller.require(Permission::ReadMembers)?;
        let is_recomputing = reindex::is_under_way(&self.platform.db).await?;
        let rows: Vec<ScoreCountRow> = self.platform.db.all(ScoreCountRow::select()).await?;
        let mut sums = BTreeMap::<i64, i64>::new();
        for row in rows {
            *sums.entry(row.completeness).or_default() += row.members;
        }
        let scores = sums.iter().filter(|(_, members)| **members != 0);
        let scores = scores.map(|(&completeness, &members)| ScoreCount { completeness, members }).collect();
        Ok(Distribution { members: sums.values().sum(), scores, is_recomputing })
    }
}
