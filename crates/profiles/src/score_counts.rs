//! The number of members at each completeness score.
//!
//! Each count is striped over several rows, called lanes, so that concurrent writes seldom wait for one another.

use std::collections::BTreeMap;

use jishi_kernel::{Error, Result, Timestamp};
use jishi_platform::db::{Table, Transaction};

use crate::model::{MemberStatus, Profile};

pub const LANES: i64 = 16;

#[derive(Table)]
#[table("profiles_score_count")]
pub struct ScoreCountRow {
    #[column(key)]
    pub lane: i64,
    #[column(key)]
    pub completeness: i64,
    /// It can be negative. Only the sum of all lanes is a count.
    pub members: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// How a transaction changes the number of members at each score.
#[derive(Default)]
pub struct ScoreCountDelta(BTreeMap<i64, i64>);

impl ScoreCountDelta {
    pub fn count(&mut self, before: Option<&Profile>, after: &Profile) {
        if let Some(before) = before {
            self.add(before, -1);
        }
        self.add(after, 1);
    }

    fn add(&mut self, profile: &Profile, members: i64) {
        if profile.fields.status != MemberStatus::Erased {
            *self.0.entry(profile.completeness).or_default() += members;
        }
    }

    pub async fn save(self, transaction: &mut Transaction, now: Timestamp) -> Result<()> {
        let lane = rand::random_range(0..LANES);
        for (completeness, members) in self.0.into_iter().filter(|(_, members)| *members != 0) {
            let add = ScoreCountRow::update()
                .push(" SET members = members + ?")
                .bind(members)
                .set(ScoreCountRow::UPDATED_AT, now)
                .and_eq(ScoreCountRow::LANE, lane)
                .and_eq(ScoreCountRow::COMPLETENESS, completeness);
            if transaction.execute(add).await? == 0 {
                let row = ScoreCountRow { lane, completeness, members, created_at: now, updated_at: now };
                transaction.insert_row(&row).await.map_err(Error::retry_if_duplicate)?;
            }
        }
        Ok(())
    }
}
