//! The completeness score of a profile.

use std::cmp::Reverse;

use jishi_kernel::text;
use serde_json::{Map, Value};

use crate::model::{Fields, Gender};
use crate::schema::model::Schema;

/// What the weights of all fields add up to.
pub const FULL_SCORE: i64 = 100;

type IsFilled = fn(&Fields) -> bool;

pub const CORE_FIELDS: [(&str, IsFilled); 7] = [
    ("nickname", |fields| fields.nickname.is_some()),
    ("avatar_url", |fields| fields.avatar_url.is_some()),
    ("gender", |fields| fields.gender != Gender::Unknown),
    ("birthday", |fields| fields.birthday.is_some()),
    ("region", |fields| fields.province.is_some() || fields.city.is_some()),
    ("signature", |fields| fields.signature.as_deref().is_some_and(has_visible_text)),
    ("phone", |fields| fields.has_phone),
];

fn has_visible_text(text: &str) -> bool {
    text.chars().any(text::is_visible)
}

pub struct Completeness {
    pub score: i64,
    /// The weighted fields that are empty, the heaviest first.
    pub missing_fields: Vec<String>,
}

/// `extra` must have been converted to the schema's present types.
pub fn evaluate(schema: &Schema, fields: &Fields, extra: &Map<String, Value>) -> Completeness {
    let is_empty = |key: &str| match extra.get(key) {
        Some(Value::String(text)) => !has_visible_text(text),
        Some(Value::Array(items)) => items.is_empty(),
        other => other.is_none(),
    };
    let core = CORE_FIELDS.iter().filter(|(_, is_filled)| !is_filled(fields));
    let core = core.filter_map(|(name, _)| Some((*schema.weights.get(*name)?, name.to_string())));
    let extension = schema.in_use().filter(|(key, field)| field.weight > 0 && is_empty(key));
    let extension = extension.map(|(key, field)| (field.weight, format!("extra.{key}")));
    let mut missing: Vec<_> = core.filter(|(weight, _)| *weight > 0).chain(extension).collect();
    missing.sort_by_key(|(weight, _)| Reverse(*weight));
    Completeness {
        score: FULL_SCORE - missing.iter().map(|(weight, _)| weight).sum::<i64>(),
        missing_fields: missing.into_iter().map(|(_, name)| name).collect(),
    }
}
