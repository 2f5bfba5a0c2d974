//! What operators decide about points: the tiers, and what earns how much.

mod patch;

use jishi_kernel::input::{Edit, FromJson, Invalid, choice};
use jishi_kernel::{Actor, Permission, Precondition, Result};
use jishi_platform::audit::{Audit, difference};
use jishi_platform::db::retrying;
use jishi_platform::documents::{Document, Edition};
use jishi_platform::jobs;
use jishi_platform::outbox::NewEvent;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

pub use self::patch::RulesPatch;
use crate::account::Standing;
use crate::{Points, tiers};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Rules {
    /// The lowest first, which is from 0.
    pub tiers: Vec<Tier>,
    pub tier_basis: TierBasis,
    pub check_in: CheckInRule,
    pub order_paid: OrderRule,
    pub post_published: PostRule,
    pub profile_completed: ProfileRule,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Tier {
    pub level: i64,
    pub name: String,
    /// The fewest points that reach it.
    pub from: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TierBasis {
    LifetimeEarned,
    Balance,
}

impl FromJson for TierBasis {
    fn from_json(value: serde_json::Value) -> Result<Self, Invalid> {
        choice(value, "lifetime_earned or balance")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CheckInRule {
    /// For the first day of a streak, the second and so on. The last holds for every later day.
    pub points: Vec<i64>,
}

impl CheckInRule {
    pub fn points_for(&self, streak_days: i64) -> i64 {
        self.points.iter().take(streak_days as usize).next_back().copied().unwrap_or(0)
    }
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OrderRule {
    /// For each order.
    pub points: i64,
    /// On top of that, for the price; rounded down.
    pub points_per_yuan: i64,
    /// The most points for one member in a local day.
    pub daily_cap: Option<i64>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PostRule {
    pub points: i64,
    pub daily_cap: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ProfileRule {
    /// Once for each member.
    pub points: i64,
    /// The score that counts as complete.
    pub completeness: i64,
}

impl Default for Rules {
    fn default() -> Self {
        let tiers = (1..).zip([("basic", 0), ("silver", 5_000), ("gold", 10_000)]);
        Self {
            tiers: tiers.map(|(level, (name, from))| Tier { level, name: name.into(), from }).collect(),
            tier_basis: TierBasis::LifetimeEarned,
            check_in: CheckInRule { points: vec![5] },
            order_paid: OrderRule::default(),
            post_published: PostRule::default(),
            profile_completed: ProfileRule { points: 0, completeness: 100 },
        }
    }
}

impl Document for Rules {
    const NAME: &'static str = "points.rules";
}

impl Rules {
    pub fn level_for(&self, standing: &Standing) -> i64 {
        let points = match self.tier_basis {
            TierBasis::LifetimeEarned => standing.lifetime_earned,
            TierBasis::Balance => standing.balance,
        };
        self.tiers.iter().rfind(|tier| points >= tier.from).map_or(1, |tier| tier.level)
    }

    fn has_thresholds_of(&self, other: &Self) -> bool {
        self.tiers.iter().map(|tier| tier.from).eq(other.tiers.iter().map(|tier| tier.from))
    }

    /// `level` must come from these rules.
    pub fn tier(&self, level: i64) -> &Tier {
        &self.tiers[level.clamp(1, self.tiers.len() as i64) as usize - 1]
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = PointsRules)]
pub struct RulesView {
    #[serde(flatten)]
    #[schema(inline)]
    pub rules: Rules,
    pub version: i64,
}

impl From<&Edition<Rules>> for RulesView {
    fn from(edition: &Edition<Rules>) -> Self {
        Self { rules: edition.content.clone(), version: edition.version }
    }
}

impl Points {
    pub fn rules(&self) -> RulesView {
        RulesView::from(&*self.ledger.rules.get())
    }

    pub async fn edit_rules(
        &self,
        actor: &Actor,
        expected: Precondition,
        edit: Edit<RulesPatch>,
    ) -> Result<RulesView> {
        actor.caller.require(Permission::ManageRules)?;
        let ((reason, patch), live) = (edit.check()?, &self.ledger.rules);
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let old = live.lock(&mut write).await?;
            expected.check(old.version)?;
            let new = patch.clone().merge(&old)?;
            if new == old.content {
                return Ok(RulesView::from(&*old));
            }
            let ((before, after), subject) = (difference(&old.content, &new), "points-rules".to_owned());
            let (reason, before, after) = (Some(reason.clone()), before.into(), after.into());
            write.audit(Audit {
                reason,
                before,
                after,
                ..Audit::new(actor, "points_rules.changed", subject.clone())
            });
            if !new.has_thresholds_of(&old) {
                jobs::hasten(&mut write, tiers::JOB_NAME, self.platform.clock.now()).await?;
            }
            let data = json!({"version": old.version + 1});
            write.emit(NewEvent::new("jishi.points_rules.changed", subject, self.platform.clock.now(), data));
            Ok(RulesView::from(&*live.commit(write, &old, new).await?))
        })
        .await
    }
}
