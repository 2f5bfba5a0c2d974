//! How full a profile is, and how the members are spread over the scores.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jishi_kernel::{Caller, Error, Permission, Result, Timestamp, text};
use jishi_platform::db::{Sql, Transaction};
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::model::{Fields, Gender, Profile, Status};
use crate::schema::Schema;
use crate::{Profiles, reindex};

pub const LANES: i64 = 16;

type IsFilled = fn(&Fields) -> bool;

pub const CORE: [(&str, IsFilled); 7] = [
    ("nickname", |fields| fields.nickname.is_some()),
    ("avatar_url", |fields| fields.avatar_url.is_some()),
    ("gender", |fields| fields.gender != Gender::Unknown),
    ("birthday", |fields| fields.birthday.is_some()),
    ("region", |fields| fields.province.is_some() || fields.city.is_some()),
    ("signature", |fields| fields.signature.as_deref().is_some_and(says_something)),
    ("phone", |fields| fields.has_phone),
];

fn says_something(text: &str) -> bool {
    text.chars().any(text::is_visible)
}

/// The score, and the weighted fields that are empty, the heaviest first. `extra` is as it reads today.
pub fn judge(schema: &Schema, fields: &Fields, extra: &Map<String, Value>) -> (i64, Vec<String>) {
    let is_empty = |key: &str| match extra.get(key) {
        Some(Value::String(text)) => !says_something(text),
        Some(Value::Array(items)) => items.is_empty(),
        other => other.is_none(),
    };
    let core = CORE.iter().filter(|(_, is_filled)| !is_filled(fields));
    let core = core.filter_map(|(name, _)| Some((*schema.weights.get(*name)?, name.to_string())));
    let extension = schema.in_use().filter(|(key, field)| field.weight > 0 && is_empty(key));
    let extension = extension.map(|(key, field)| (field.weight, format!("extra.{key}")));
    let mut missing: Vec<_> = core.filter(|(weight, _)| *weight > 0).chain(extension).collect();
    missing.sort_by_key(|(weight, _)| Reverse(*weight));
    (
        100 - missing.iter().map(|(weight, _)| weight).sum::<i64>(),
        missing.into_iter().map(|(_, name)| name).collect(),
    )
}

/// How a transaction changes the number of members at each score.
#[derive(Default)]
pub struct Shift(BTreeMap<i64, i64>);

impl Shift {
    pub fn count(&mut self, before: Option<&Profile>, after: &Profile) {
        for (profile, by) in before.map(|before| (before, -1)).into_iter().chain([(after, 1)]) {
            if profile.fields.status != Status::Erased {
                *self.0.entry(profile.completeness).or_default() += by;
            }
        }
    }

    pub async fn save(self, transaction: &mut Transaction, now: Timestamp) -> Result<()> {
        let lane = rand::random_range(0..LANES);
        for (score, by) in self.0.into_iter().filter(|(_, by)| *by != 0) {
            let add = Sql::new(
                "UPDATE profiles_score_count SET members = members + ?, updated_at = ? WHERE lane = ? AND completeness = ?",
            );
            if transaction.execute(add.bind(by).bind(now).bind(lane).bind(score)).await? == 0 {
                let target = "profiles_score_count (lane, completeness, members, created_at, updated_at)";
                let row = [lane.into(), score.into(), by.into(), now.into(), now.into()];
                transaction.insert(target, vec![row]).await.map_err(Error::retry_if_duplicate)?;
            }
        }
        Ok(())
    }
}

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

impl Profiles {
    pub async fn distribution(&self, caller: &Caller) -> Result<Distribution> {
        caller.require(Permission::ReadMembers)?;
        let is_recomputing = reindex::is_under_way(&self.platform.db).await?;
        let lanes: Vec<(i64, i64)> =
            self.platform.db.all(Sql::new("SELECT completeness, members FROM profiles_score_count")).await?;
        let mut sums = BTreeMap::<i64, i64>::new();
        lanes.into_iter().for_each(|(score, members)| *sums.entry(score).or_default() += members);
        let scores = sums.iter().filter(|(_, members)| **members != 0);
        let scores = scores.map(|(&completeness, &members)| ScoreCount { completeness, members }).collect();
        Ok(Distribution { members: sums.values().sum(), scores, is_recomputing })
    }
}
