//! The schema of profiles.

use std::collections::BTreeMap;

use jishi_platform::documents::{Document, Versioned};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::field::FieldDefinition;

#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Schema {
    /// The extension fields, by key.
    pub fields: BTreeMap<String, FieldDefinition>,
    /// The shares of completeness that the core fields have.
    pub weights: BTreeMap<String, i64>,
}

impl Document for Schema {
    const NAME: &'static str = "profiles.schema";
}

impl Schema {
    pub fn field(&self, key: &str) -> Option<&FieldDefinition> {
        self.fields.get(key).filter(|field| !field.retired)
    }

    /// By a name such as `extra.job_title`.
    pub(crate) fn field_at(&self, path: &str) -> Option<&FieldDefinition> {
        self.field(path.strip_prefix("extra.")?)
    }

    pub fn in_use(&self) -> impl Iterator<Item = (&String, &FieldDefinition)> {
        self.fields.iter().filter(|(_, field)| !field.retired)
    }

    /// All that the stored scores and terms depend on.
    pub(super) fn indexed_part(&self) -> impl PartialEq {
        let fields = self.in_use().filter(|(_, field)| field.weight > 0 || field.searchable);
        // After a change of type, the limits too decide which values count.
        let parts = fields.map(|(key, field)| match field.retyped_in {
            Some(_) => (key, field.clone()),
            None => (
                key,
                FieldDefinition { weight: field.weight, searchable: field.searchable, ..Default::default() },
            ),
        });
        (&self.weights, Vec::from_iter(parts))
    }
}

#[derive(Serialize, ToSchema)]
pub struct ProfileSchema {
    pub version: i64,
    #[serde(flatten)]
    #[schema(inline)]
    pub schema: Schema,
}

impl From<&Versioned<Schema>> for ProfileSchema {
    fn from(edition: &Versioned<Schema>) -> Self {
        Self { version: edition.version, schema: edition.content.clone() }
    }
}
