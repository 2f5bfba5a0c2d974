//! The word filter, for everything that members write, and the lists that operators keep for it.

pub mod errors;
mod filter;
mod fold;
mod lists;
mod look_alikes;
mod matcher;
mod skeleton;
pub mod terms;

use std::sync::Arc;

use jishi_kernel::input::{Edit, Field, Problems, Unknown};
use jishi_kernel::{Actor, Caller, Error, Permission, Precondition, Result};
use jishi_platform::Platform;
use jishi_platform::audit::Audit;
use jishi_platform::db::retrying;
use jishi_platform::documents::{Edition, Live};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use crate::filter::Filter;
pub use crate::fold::search_key;
pub use crate::lists::{Lists, WordChanges, WordListsPatch};
pub use crate::skeleton::ADDRESS_MARK;

#[derive(Serialize, ToSchema)]
pub struct WordLists {
    #[serde(flatten)]
    #[schema(inline)]
    pub lists: Lists,
    pub version: i64,
}

impl From<&Edition<Filter>> for WordLists {
    fn from(edition: &Edition<Filter>) -> Self {
        Self { lists: edition.lists.clone(), version: edition.version }
    }
}

#[derive(Deserialize, ToSchema)]
pub struct Trial {
    #[serde(default)]
    #[schema(value_type = String, required)]
    text: Field<String>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

/// The listed words that a text holds.
#[derive(Serialize, ToSchema)]
pub struct Findings {
    pub blocked: Vec<String>,
    pub reserved: Vec<String>,
}

#[derive(Clone)]
pub struct Words {
    platform: Platform,
    live: Arc<Live<Filter>>,
}

impl Words {
    pub async fn open(platform: &Platform) -> Result<Self> {
        Ok(Self { platform: platform.clone(), live: Live::open(platform).await? })
    }

    pub fn filter(&self) -> Arc<Edition<Filter>> {
        self.live.get()
    }

    pub fn read(&self, caller: &Caller) -> Result<WordLists> {
        caller.require(Permission::ManageRules).map(|()| WordLists::from(&*self.filter()))
    }

    pub fn try_out(&self, caller: &Caller, trial: Trial) -> Result<Findings> {
        caller.require(Permission::ManageRules)?;
        let mut problems = Problems::new(&trial.unknown);
        let text = problems.required_with("text", trial.text, Ok);
        let (text, filter) = (problems.finish_with(|| text)?, self.filter());
        let owned = |words: Vec<&str>| words.into_iter().map(str::to_owned).collect();
        Ok(Findings { blocked: owned(filter.blocked_in(&text)), reserved: owned(filter.reserved_in(&text)) })
    }

    pub async fn replace(
        &self,
        actor: &Actor,
        expected: Precondition,
        edit: Edit<WordListsPatch>,
    ) -> Result<WordLists> {
        actor.caller.require(Permission::ManageRules)?;
        let (reason, patch) = edit.check()?;
        self.save(actor, &expected, &reason, |old| patch.apply(old)).await
    }

    pub async fn change(
        &self,
        actor: &Actor,
        expected: Precondition,
        edit: Edit<WordChanges>,
    ) -> Result<WordLists> {
        actor.caller.require(Permission::ManageRules)?;
        let (reason, changes) = edit.check()?;
        self.save(actor, &expected, &reason, |old| changes.apply(old)).await
    }

    async fn save(
        &self,
        actor: &Actor,
        expected: &Precondition,
        reason: &str,
        apply: impl Fn(&Lists) -> Result<Lists> + Sync,
    ) -> Result<WordLists> {
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let old = self.live.lock(&mut write).await?;
            expected.check(old.version)?;
            let lists = apply(&old.lists)?;
            if lists == old.lists {
                return Ok(WordLists::from(&*old));
            }
            write.audit(Audit {
                reason: Some(reason.to_owned()),
                before: old.lists.missing_from(&lists),
                after: lists.missing_from(&old.lists),
                ..Audit::new(actor, "words.changed", "words".into())
            });
            let new = self.live.commit(write, &old, lists.try_into().map_err(Error::internal)?).await?;
            Ok(WordLists::from(&*new))
        })
        .await
    }
}
