//! Reading and changing the rules.

use jishi_events::PointsRulesChanged;
use jishi_kernel::input::Edit;
use jishi_kernel::{Actor, Language, Permission, Precondition, Result, boxed};
use jishi_platform::audit::{Audit, difference};
use jishi_platform::db::retrying;
use jishi_platform::documents::Versioned;
use jishi_platform::jobs;
use serde::Serialize;
use utoipa::ToSchema;

use super::model::Rules;
use super::patch::RulesPatch;
use crate::{Points, tiers};

#[derive(Serialize, ToSchema)]
#[schema(as = PointsRules)]
pub struct RulesView {
    #[serde(flatten)]
    #[schema(inline)]
    pub rules: Rules,
    pub version: i64,
}

impl From<&Versioned<Rules>> for RulesView {
    fn from(stored: &Versioned<Rules>) -> Self {
        Self { rules: stored.content.clone(), version: stored.version }
    }
}

impl RulesView {
    pub fn with_titles(mut self, language: Language) -> Self {
        self.rules.tiers = self.rules.tiers.into_iter().map(|tier| tier.with_title(language)).collect();
        self
    }
}

#[boxed]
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
        let (reason, patch) = edit.check()?;
        let document = &self.ledger.rules;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let old = document.lock(&mut write).await?;
            expected.check(old.version)?;
            let new = patch.clone().merge(&old, write.now())?;
            if new == old.content {
                return Ok(RulesView::from(&*old));
            }
            let (before, after) = difference(&old.content, &new);
            write.audit(Audit {
                reason: Some(reason.clone()),
                before: before.into(),
                after: after.into(),
                ..Audit::new(actor, "points_rules.changed", "points-rules".to_owned())
            });
            if !new.has_same_thresholds(&old) {
                jobs::make_due(&mut write, tiers::JOB_NAME, self.platform.clock.now()).await?;
            }
            write.emit(PointsRulesChanged { version: old.version + 1 });
            Ok(RulesView::from(&*document.commit(write, &old, new).await?))
        })
        .await
    }
}
