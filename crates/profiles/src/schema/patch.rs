//! An operator's change to the fields and the weights: one patch, so that the weights always sum to 100.

use jishi_kernel::input::{Field, Invalid, MAX_SAFE_INTEGER, Nested, Problems, Unknown, at_most, within};
use jishi_kernel::{Result, text};
use serde::Deserialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::{FieldDefinition, FieldType, Privacy, Schema, Writer};
use crate::{rules, view};

const MAX_FIELDS: usize = 500;
const MAX_CHOICES: usize = 200;
/// The other columns of an import, where an extension field goes by its bare key.
const OTHER_COLUMNS: [&str; 7] = ["user_id", "points", "phone", "email", "legal_name", "legal_id", "subject"];

/// A JSON merge patch.
#[derive(Clone, Deserialize, ToSchema)]
pub struct SchemaPatch {
    /// By key: `a-z`, digits and `_`. A new key defines a field, and needs a `type`.
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, FieldPatch>, required = false)]
    fields: Field<Map<String, Value>>,
    /// Of `nickname`, `avatar_url`, `gender`, `birthday`, `region`, `signature` and `phone`.
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, i64>, required = false)]
    weights: Field<Map<String, Value>>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

/// Null restores a default. A change of type drops the limits that are not given with it.
#[derive(Deserialize, ToSchema)]
pub struct FieldPatch {
    #[serde(default)]
    #[schema(value_type = Option<String>, max_length = 64)]
    label: Field<String>,
    #[serde(default)]
    #[schema(value_type = Option<String>, max_length = 64)]
    label_zh: Field<String>,
    #[serde(default)]
    #[schema(value_type = Option<String>, max_length = 32)]
    group: Field<String>,
    #[serde(default, rename = "type")]
    #[schema(value_type = FieldType, required = false)]
    kind: Field<FieldType>,
    /// For `text` (by default 255) and the items of a `text_list` (20).
    #[serde(default)]
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 2000)]
    max_length: Field<i64>,
    /// For a `text_list` (by default 10).
    #[serde(default)]
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 100)]
    max_items: Field<i64>,
    /// For a `number`.
    #[serde(default)]
    #[schema(value_type = Option<i64>)]
    min: Field<i64>,
    #[serde(default)]
    #[schema(value_type = Option<i64>)]
    max: Field<i64>,
    /// Required for a `choice`.
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>, max_items = 200)]
    choices: Field<Vec<String>>,
    #[serde(default)]
    #[schema(value_type = Option<Privacy>)]
    privacy: Field<Privacy>,
    #[serde(default)]
    #[schema(value_type = Option<Writer>)]
    written_by: Field<Writer>,
    #[serde(default)]
    #[schema(value_type = Option<i64>, minimum = 0, maximum = 100)]
    weight: Field<i64>,
    #[serde(default)]
    #[schema(value_type = Option<bool>)]
    searchable: Field<bool>,
    #[serde(default)]
    #[schema(value_type = Option<bool>)]
    retired: Field<bool>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl SchemaPatch {
    /// The schema that would be `version`.
    pub(super) fn merge(self, old: &Schema, version: i64) -> Result<Schema> {
        let (mut new, mut problems) = (old.clone(), Problems::new(&self.unknown));
        for (key, patch) in problems.replacement_with("fields", self.fields, Ok).unwrap_or_default() {
            let (path, old) = (format!("fields.{key}"), old.fields.get(&key));
            let patch = match Field::<Nested<FieldPatch>>::from(patch) {
                Field::Null => Field::Bad(Invalid::new("required", "cannot be removed; set retired instead")),
                patch if old.is_none() => patch.and_then(|patch| check_key(&key).map(|()| patch)),
                patch => patch,
            };
            if let Some(Nested(patch)) = problems.optional_with(&path, patch, Ok) {
                let mut inner = Problems::new(&patch.unknown);
                new.fields.insert(key, patch.merge(old, version, &mut inner));
                problems.nest(&path, inner);
            }
        }
        for (name, weight) in problems.replacement_with("weights", self.weights, Ok).unwrap_or_default() {
            let path = format!("weights.{name}");
            match new.weights.get_mut(&name) {
                Some(kept) => {
                    *kept = problems
                        .optional_with(&path, Field::<i64>::from(weight), within(0..=100))
                        .unwrap_or(0)
                }
                None => problems.add(&path, jishi_kernel::errors::unknown_field()),
            }
        }
        if new.fields.len() > MAX_FIELDS {
            problems.add("fields", Invalid::new("too_many", format!("must be at most {MAX_FIELDS} in all")));
        }
        let sum: i64 =
            new.weights.values().sum::<i64>() + new.in_use().map(|(_, field)| field.weight).sum::<i64>();
        if sum != 100 {
            let message = format!("must sum to 100 with those of the fields in use, but sum to {sum}");
            problems.add("weights", Invalid::new("wrong_sum", message));
        }
        problems.finish().map(|()| new)
    }
}

fn check_key(key: &str) -> Result<(), Invalid> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    if !key.starts_with(|c: char| c.is_ascii_lowercase()) || key.len() > 32 || !key.chars().all(is_allowed) {
        return Err(Invalid::new("not_a_key", "must be up to 32 of a-z, 0-9 and _, and begin with a letter"));
    }
    match view::is_core_field(key) || OTHER_COLUMNS.contains(&key) {
        true => Err(Invalid::new("taken", "is the name of a field that Jishi has built in")),
        false => Ok(()),
    }
}

impl FieldPatch {
    fn merge(self, old: Option<&FieldDefinition>, version: i64, problems: &mut Problems) -> FieldDefinition {
        let kind = match old {
            Some(old) => problems.replacement_with("type", self.kind, Ok).unwrap_or(old.kind),
            None => problems.required_with("type", self.kind, Ok).unwrap_or_default(),
        };
        let old = match old.cloned() {
            Some(old) if old.kind != kind => {
                let (max_length, max_items, min, max, choices) = Default::default();
                FieldDefinition { max_length, max_items, min, max, choices, retyped_in: Some(version), ..old }
            }
            old => old.unwrap_or_default(),
        };
        let any_number = || within(-MAX_SAFE_INTEGER..=MAX_SAFE_INTEGER);
        let choices = |choices| rules::distinct_lines(at_most(MAX_CHOICES)(choices)?, 64);
        let new = FieldDefinition {
            label: problems.merge_with("label", self.label, &old.label, text::line(64)),
            label_zh: problems.merge_with("label_zh", self.label_zh, &old.label_zh, text::line(64)),
            group: problems.merge_with("group", self.group, &old.group, text::line(32)),
            kind,
            max_length: problems.merge_with("max_length", self.max_length, &old.max_length, within(1..=2000)),
            max_items: problems.merge_with("max_items", self.max_items, &old.max_items, within(1..=100)),
            min: problems.merge_with("min", self.min, &old.min, any_number()),
            max: problems.merge_with("max", self.max, &old.max, any_number()),
            choices: problems.merge_with("choices", self.choices, &old.choices, choices),
            privacy: problems.merge_with("privacy", self.privacy, &Some(old.privacy), Ok).unwrap_or_default(),
            written_by: problems
                .merge_with("written_by", self.written_by, &Some(old.written_by), Ok)
                .unwrap_or_default(),
            weight: problems
                .merge_with("weight", self.weight, &Some(old.weight), within(0..=100))
                .unwrap_or(0),
            searchable: problems
                .merge_with("searchable", self.searchable, &Some(old.searchable), Ok)
                .unwrap_or(false),
            retired: problems.merge_with("retired", self.retired, &Some(old.retired), Ok).unwrap_or(false),
            retyped_in: old.retyped_in,
        };
        with_fitting_limits(new, problems)
    }
}

fn with_fitting_limits(mut field: FieldDefinition, problems: &mut Problems) -> FieldDefinition {
    use FieldType::{Choice, Number, Text, TextList};
    for (name, is_set, kinds) in [
        ("max_length", field.max_length.is_some(), &[Text, TextList][..]),
        ("max_items", field.max_items.is_some(), &[TextList]),
        ("min", field.min.is_some(), &[Number]),
        ("max", field.max.is_some(), &[Number]),
        ("choices", field.choices.is_some(), &[Choice]),
    ] {
        if is_set && !kinds.contains(&field.kind) {
            problems.add(name, Invalid::new("excluded", "does not apply to this type"));
        }
    }
    match field.kind {
        Text => field.max_length = field.max_length.or(Some(255)),
        TextList => {
            (field.max_length, field.max_items) =
                (field.max_length.or(Some(20)), field.max_items.or(Some(10)))
        }
        Choice if field.choices.as_ref().is_none_or(Vec::is_empty) => {
            problems.add("choices", jishi_kernel::errors::required())
        }
        Number if field.min.zip(field.max).is_some_and(|(min, max)| min > max) => {
            problems.add("max", Invalid::new("out_of_range", "must not be below min"));
        }
        _ => {}
    }
    field
}
