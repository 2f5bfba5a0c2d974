//! The settings, schema, regions and word lists by which profiles are checked and shown, at one moment.

use std::sync::Arc;

use jishi_kernel::{Clock, Result, Timestamp, boxed};
use jishi_platform::db::{Database, Transaction};
use jishi_platform::documents::Versioned;
use jishi_words::Filter;
use serde_json::{Map, Value};

use crate::model::Fields;
use crate::regions::table::Regions;
use crate::rules::Rules;
use crate::schema::model::Schema;
use crate::{Profiles, completeness};

pub struct ProfileContext {
    pub(crate) rules: Arc<Rules>,
    pub schema: Arc<Versioned<Schema>>,
    pub regions: Arc<Versioned<Regions>>,
    pub(crate) words: Arc<Versioned<Filter>>,
    pub(crate) now: Timestamp,
}

#[boxed]
impl ProfileContext {
    /// Reads the stored documents without creating any, for a dry run or an export.
    pub async fn peek(db: Option<&Database>, rules: Rules) -> Result<Self> {
        let schema = Versioned::load_or_default(db).await?;
        let regions = Versioned::load_or_default(db).await?;
        let words = Versioned::load_or_default(db).await?;
        Ok(Self { rules: Arc::new(rules), schema, regions, words, now: Clock::default().now() })
    }

    pub(crate) fn score(&self, fields: &Fields) -> i64 {
        completeness::evaluate(&self.schema, fields, &self.extra(fields)).score
    }

    /// The extension fields that are in use, each as its present type.
    pub(crate) fn extra(&self, fields: &Fields) -> Map<String, Value> {
        let upgrade = |(key, stored): (String, Value)| {
            let value = self.schema.field(&key)?.upgrade(stored, &self.rules)?;
            Some((key, value))
        };
        fields.extra.values().into_iter().filter_map(upgrade).collect()
    }
}

#[boxed]
impl Profiles {
    /// For a read. The schema may lag a change on another instance.
    pub fn context(&self) -> ProfileContext {
        let schema = self.schema.get();
        let regions = self.regions.get();
        let words = self.words.filter();
        ProfileContext { rules: self.rules.clone(), schema, regions, words, now: self.platform.clock.now() }
    }

    /// For a write, before it locks a profile. The schema cannot change under it, so the recomputation
    /// that follows a change of schema misses no row.
    pub async fn pinned_context(&self, transaction: &mut Transaction) -> Result<ProfileContext> {
        Ok(ProfileContext { schema: self.schema.lock_shared(transaction).await?, ..self.context() })
    }
}
