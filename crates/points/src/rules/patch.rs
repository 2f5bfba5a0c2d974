//! An operator's edit of the rules, as a JSON merge patch.

use jishi_kernel::input::{Field, Invalid, Nested, Problems, Unknown, within};
use jishi_kernel::{Result, text};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{Rules, Tier, TierBasis};
use crate::MAX_POINTS;

const MAX_TIERS: usize = 50;
const MAX_STREAK_STEPS: usize = 366;
const MAX_AWARD: i64 = 1_000_000_000;

#[derive(Clone, Deserialize, ToSchema)]
#[schema(as = PointsRulesPatch)]
pub struct RulesPatch {
    /// Replaces all the tiers. The first is from 0, and each next one from more.
    #[serde(default)]
    #[schema(value_type = Option<Vec<NewTier>>, nullable = false, min_items = 1, max_items = 50)]
    tiers: Field<Vec<Nested<NewTier>>>,
    #[serde(default)]
    #[schema(value_type = Option<TierBasis>, nullable = false)]
    tier_basis: Field<TierBasis>,
    #[serde(default)]
    #[schema(value_type = Option<CheckInPatch>, nullable = false)]
    check_in: Field<Nested<CheckInPatch>>,
    #[serde(default)]
    #[schema(value_type = Option<OrderRulePatch>, nullable = false)]
    order_paid: Field<Nested<OrderRulePatch>>,
    #[serde(default)]
    #[schema(value_type = Option<PostRulePatch>, nullable = false)]
    post_published: Field<Nested<PostRulePatch>>,
    #[serde(default)]
    #[schema(value_type = Option<ProfileRulePatch>, nullable = false)]
    profile_completed: Field<Nested<ProfileRulePatch>>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

#[derive(Clone, Deserialize, ToSchema)]
struct NewTier {
    /// Its place in the list, if it is given.
    #[serde(default)]
    #[schema(value_type = Option<i64>)]
    level: Field<i64>,
    #[serde(default)]
    #[schema(value_type = String, required, min_length = 1, max_length = 32)]
    name: Field<String>,
    #[serde(default)]
    #[schema(value_type = i64, required, minimum = 0)]
    from: Field<i64>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

#[derive(Clone, Deserialize, ToSchema)]
struct CheckInPatch {
    #[serde(default)]
    #[schema(value_type = Option<Vec<i64>>, nullable = false, min_items = 1, max_items = 366)]
    points: Field<Vec<i64>>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

#[derive(Clone, Deserialize, ToSchema)]
struct OrderRulePatch {
    #[serde(default)]
    #[schema(value_type = Option<i64>, nullable = false, minimum = 0, maximum = 1_000_000_000)]
    points: Field<i64>,
    #[serde(default)]
    #[schema(value_type = Option<i64>, nullable = false, minimum = 0, maximum = 1_000_000_000)]
    points_per_yuan: Field<i64>,
    /// Null for no cap.
    #[serde(default)]
    #[schema(value_type = Option<i64>, minimum = 0, maximum = 1_000_000_000)]
    daily_cap: Field<i64>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

#[derive(Clone, Deserialize, ToSchema)]
struct PostRulePatch {
    #[serde(default)]
    #[schema(value_type = Option<i64>, nullable = false, minimum = 0, maximum = 1_000_000_000)]
    points: Field<i64>,
    /// Null for no cap.
    #[serde(default)]
    #[schema(value_type = Option<i64>, minimum = 0, maximum = 1_000_000_000)]
    daily_cap: Field<i64>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

#[derive(Clone, Deserialize, ToSchema)]
struct ProfileRulePatch {
    #[serde(default)]
    #[schema(value_type = Option<i64>, nullable = false, minimum = 0, maximum = 1_000_000_000)]
    points: Field<i64>,
    #[serde(default)]
    #[schema(value_type = Option<i64>, nullable = false, minimum = 1, maximum = 100)]
    completeness: Field<i64>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

fn award(points: i64) -> Result<i64, Invalid> {
    within(0..=MAX_AWARD)(points)
}

fn one_to<T>(most: usize) -> impl FnOnce(Vec<T>) -> Result<Vec<T>, Invalid> {
    move |items| match (1..=most).contains(&items.len()) {
        true => Ok(items),
        false => Err(Invalid::new("out_of_range", format!("must have from 1 to {most} items"))),
    }
}

/// Runs `merge` on the object at `name`, if there is one, and reports its problems under that name.
fn within_object<T: serde::de::DeserializeOwned>(
    problems: &mut Problems,
    name: &str,
    field: Field<Nested<T>>,
    merge: impl FnOnce(T, &mut Problems),
) {
    if let Some(Nested(object)) = problems.replacement_with(name, field, Ok) {
        let mut inner = Problems::default();
        merge(object, &mut inner);
        problems.nest(name, inner);
    }
}

fn tiers(list: Vec<Nested<NewTier>>, problems: &mut Problems) -> Vec<Tier> {
    let mut tiers: Vec<Tier> = Vec::new();
    for (level, Nested(new)) in (1..).zip(list) {
        let mut inner = Problems::new(&new.unknown);
        let above = tiers.last().map_or(0, |lower| lower.from) + 1;
        inner.optional_with("level", new.level, within(level..=level));
        let name = inner.required_with("name", new.name.and_then(text::line(32)), |name| {
            match tiers.iter().any(|lower| lower.name == name) {
                true => Err(Invalid::new("repeated", "is the name of another tier")),
                false => Ok(name),
            }
        });
        let from = inner.required_with(
            "from",
            new.from,
            within(if level == 1 { 0..=0 } else { above..=MAX_POINTS }),
        );
        tiers.extend(name.zip(from).map(|(name, from)| Tier { level, name, from }));
        problems.nest(&format!("tiers.{}", level - 1), inner);
    }
    tiers
}

impl RulesPatch {
    pub(super) fn merge(self, old: &Rules) -> Result<Rules> {
        let (mut problems, mut new) = (Problems::new(&self.unknown), old.clone());
        if let Some(list) = problems.replacement_with("tiers", self.tiers, one_to(MAX_TIERS)) {
            new.tiers = tiers(list, &mut problems);
        }
        new.tier_basis =
            problems.replacement_with("tier_basis", self.tier_basis, Ok).unwrap_or(old.tier_basis);
        within_object(&mut problems, "check_in", self.check_in, |patch, problems| {
            problems.add_unknown(&patch.unknown);
            let steps = |steps| one_to(MAX_STREAK_STEPS)(steps)?.into_iter().map(award).collect();
            if let Some(points) = problems.replacement_with("points", patch.points, steps) {
                new.check_in.points = points;
            }
        });
        within_object(&mut problems, "order_paid", self.order_paid, |patch, problems| {
            problems.add_unknown(&patch.unknown);
            let rule = &mut new.order_paid;
            rule.points = problems.replacement_with("points", patch.points, award).unwrap_or(rule.points);
            rule.points_per_yuan = problems
                .replacement_with("points_per_yuan", patch.points_per_yuan, award)
                .unwrap_or(rule.points_per_yuan);
            rule.daily_cap = problems.merge_with("daily_cap", patch.daily_cap, &rule.daily_cap, award);
        });
        within_object(&mut problems, "post_published", self.post_published, |patch, problems| {
            problems.add_unknown(&patch.unknown);
            let rule = &mut new.post_published;
            rule.points = problems.replacement_with("points", patch.points, award).unwrap_or(rule.points);
            rule.daily_cap = problems.merge_with("daily_cap", patch.daily_cap, &rule.daily_cap, award);
        });
        within_object(&mut problems, "profile_completed", self.profile_completed, |patch, problems| {
            problems.add_unknown(&patch.unknown);
            let rule = &mut new.profile_completed;
            rule.points = problems.replacement_with("points", patch.points, award).unwrap_or(rule.points);
            rule.completeness = problems
                .replacement_with("completeness", patch.completeness, within(1..=100))
                .unwrap_or(rule.completeness);
        });
        problems.finish().map(|()| new)
    }
}
