//! The current filter, and what operators can do with its lists.

use std::sync::Arc;

use jishi_kernel::input::{Edit, Problems, Request, Required, Unknown};
use jishi_kernel::{Actor, Caller, Error, Permission, Precondition, Result, boxed};
use jishi_platform::Platform;
use jishi_platform::audit::Audit;
use jishi_platform::db::retrying;
use jishi_platform::documents::{LiveDocument, Versioned};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::filter::Filter;
use crate::lists::Lists;
use crate::patch::{WordChanges, WordListsPatch};

#[derive(Serialize, ToSchema)]
pub struct WordLists {
    #[serde(flatten)]
    #[schema(inline)]
    pub lists: Lists,
    pub version: i64,
}

impl From<&Versioned<Filter>> for WordLists {
    fn from(filter: &Versioned<Filter>) -> Self {
        Self { lists: filter.lists.clone(), version: filter.version }
    }
}

/// The lists after a save, and how many words that save added and removed.
pub struct SavedLists {
    pub lists: WordLists,
    pub added: usize,
    pub removed: usize,
}

#[derive(Request)]
pub struct Trial {
    text: Required<String>,
    unknown: Unknown,
}

/// The listed words that a text holds.
#[derive(Serialize, ToSchema)]
pub struct Findings {
    pub blocked: Vec<String>,
    pub review: Vec<String>,
    pub reserved: Vec<String>,
}

#[derive(Clone)]
pub struct Words {
    platform: Platform,
    document: Arc<LiveDocument<Filter>>,
}

#[boxed]
impl Words {
    pub async fn open(platform: &Platform) -> Result<Self> {
        Ok(Self { platform: platform.clone(), document: LiveDocument::open(platform).await? })
    }

    pub fn filter(&self) -> Arc<Versioned<Filter>> {
        self.document.get()
    }

    /// From the database: a change names no version, so one that is made from old lists would not be refused.
    pub async fn read(&self, caller: &Caller) -> Result<WordLists> {
        caller.require(Permission::ManageRules)?;
        Ok(WordLists::from(&*self.document.read().await?))
    }

    pub fn try_out(&self, caller: &Caller, trial: Trial) -> Result<Findings> {
        caller.require(Permission::ManageRules)?;
        let mut problems = Problems::new(&trial.unknown);
        let text = problems.required("text", trial.text);
        let text = problems.finish_with(|| text)?;
        let filter = self.filter();
        let owned = |words: Vec<&str>| words.into_iter().map(str::to_owned).collect();
        Ok(Findings {
            blocked: owned(filter.blocked_in(&text)),
            review: owned(filter.review_words_in(&text)),
            reserved: owned(filter.reserved_in(&text)),
        })
    }

    pub async fn replace(
        &self,
        actor: &Actor,
        expected: Precondition,
        edit: Edit<WordListsPatch>,
    ) -> Result<SavedLists> {
        actor.caller.require(Permission::ManageRules)?;
        let (reason, patch) = edit.check()?;
        self.save(actor, &expected, &reason, |old| patch.apply(old)).await
    }

    pub async fn change(
        &self,
        actor: &Actor,
        expected: Precondition,
        edit: Edit<WordChanges>,
    ) -> Result<SavedLists> {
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
    ) -> Result<SavedLists> {
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let old = self.document.lock(&mut write).await?;
            expected.check(old.version)?;
            let lists = apply(&old.lists)?;
            if lists == old.lists {
                return Ok(SavedLists { lists: WordLists::from(&*old), added: 0, removed: 0 });
            }
            let added = lists.missing_from(&old.lists);
            let removed = old.lists.missing_from(&lists);
            write.audit(Audit {
                reason: Some(reason.to_owned()),
                before: json!(removed),
                after: json!(added),
                ..Audit::new(actor, "words.changed", "words".into())
            });
            let new = self.document.commit(write, &old, lists.try_into().map_err(Error::internal)?).await?;
            Ok(SavedLists {
                lists: WordLists::from(&*new),
                added: added.word_count(),
                removed: removed.word_count(),
            })
        })
        .await
    }
}
