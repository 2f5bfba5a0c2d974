//! The schema that a new database starts with.

use std::collections::BTreeMap;

use super::model::Schema;
use super::patch::SchemaPatch;
use crate::completeness;

impl Default for Schema {
    fn default() -> Self {
        let blank = Self {
            fields: BTreeMap::new(),
            weights: completeness::CORE_FIELDS.map(|(name, _)| (name.into(), 0)).into(),
        };
        let shipped = serde_json::from_str::<SchemaPatch>(include_str!("../../data/schema.json"));
        shipped
            .ok()
            .and_then(|patch| patch.merge(&blank, 1).ok())
            .expect("every test starts from the shipped schema")
    }
}
