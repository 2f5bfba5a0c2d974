//! Everything that a profile is judged and shown by, as it stands at one moment.

use std::sync::Arc;

use jishi_kernel::{Clock, Result, Timestamp};
use jishi_platform::db::{Database, Transaction};
use jishi_platform::documents::Edition;
use jishi_words::Filter;
use serde_json::{Map, Value};

use crate::model::Fields;
use crate::regions::Regions;
use crate::schema::Schema;
use crate::{Profiles, Rules};

pub struct Rulebook {
    pub(crate) rules: Arc<Rules>,
    pub schema: Arc<Edition<Schema>>,
    pub regions: Arc<Edition<Regions>>,
    pub(crate) words: Arc<Edition<Filter>>,
    pub(crate) now: Timestamp,
}

impl Rulebook {
    /// For a dry run: stores nothing.
    pub async fn peek(db: Option<&Database>, rules: Rules) -> Result<Self> {
        let (schema, regions, words) =
            (Edition::peek(db).await?, Edition::peek(db).await?, Edition::peek(db).await?);
        Ok(Self { rules: Arc::new(rules), schema, regions, words, now: Clock::default().now() })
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

impl Profiles {
    /// For a read.
    pub fn rulebook(&self) -> Rulebook {
        let (schema, regions, words) = (self.schema.get(), self.regions.get(), self.words.filter());
        Rulebook { rules: self.rules.clone(), schema, regions, words, now: self.platform.clock.now() }
    }

    /// For a write, before it locks a profile. The schema cannot change under it, so the recomputation
    /// that follows a change of schema misses no row.
    pub async fn pinned_rulebook(&self, transaction: &mut Transaction) -> Result<Rulebook> {
        Ok(Rulebook { schema: self.schema.pin(transaction).await?, ..self.rulebook() })
    }
}
