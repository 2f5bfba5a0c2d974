//! An operator's change to the fields and the weights: one patch, so that the weights always sum to 100.

use jishi_kernel::errors::{required, unknown_field};
use jishi_kernel::input::{
    Components, Field, FromJson, HasSchema, Int, Invalid, Line, List, MAX_SAFE_INTEGER, Nested, Problems,
    Request, Unknown, reference,
};
use jishi_kernel::{Result, field_type, input};
use serde_json::{Map, Value, json};

use super::field::{FieldDefinition, FieldType, Privacy, Writer};
use super::model::Schema;
use crate::completeness::FULL_SCORE;
use crate::{errors, rules, view};

const MAX_FIELDS: usize = 500;
const MAX_CHOICES: usize = 200;
const MAX_CHOICE_CHARS: usize = 64;
const MAX_KEY_CHARS: usize = 32;
/// The other columns of an import, where an extension field goes by its bare key.
const IMPORT_COLUMNS: [&str; 7] =
    ["user_id", "points", "phone", "email", "legal_name", "legal_id", "subject"];

type Weight = Int<0, FULL_SCORE>;
type SafeInteger = Int<{ -MAX_SAFE_INTEGER }, MAX_SAFE_INTEGER>;

field_type! {
    /// A [`Weight`] for each name. They are read one by one, so that a refusal names its field.
    struct Weights: Map<String, Value>,
    check = Ok,
    schema = json!({"type": "object", "additionalProperties": Weight::json_schema(&mut Components::new())}),
}

/// A [`FieldPatch`] for each key, read in the same way.
#[derive(Clone)]
struct FieldPatches;

impl input::FieldType for FieldPatches {
    type Value = Map<String, Value>;

    fn read(json: Value) -> Result<Self::Value, Invalid> {
        Map::from_json(json)
    }

    fn check(patches: Self::Value) -> Result<Self::Value, Invalid> {
        Ok(patches)
    }
}

impl HasSchema for FieldPatches {
    fn json_schema(components: &mut Components) -> Value {
        json!({"type": "object", "additionalProperties": reference::<FieldPatch>(components)})
    }
}

/// A JSON merge patch.
#[derive(Clone, Request)]
pub struct SchemaPatch {
    /// By key: `a-z`, digits and `_`. A new key defines a field, and needs a `type`.
    #[request(not_null)]
    fields: Field<FieldPatches>,
    /// Of `nickname`, `avatar_url`, `gender`, `birthday`, `region`, `signature` and `phone`.
    #[request(not_null)]
    weights: Field<Weights>,
    unknown: Unknown,
}

/// Null restores a default. A change of type drops the limits that are not given with it.
#[derive(Request)]
pub struct FieldPatch {
    label: Field<Line<64>>,
    label_zh: Field<Line<64>>,
    group: Field<Line<32>>,
    #[request(name = "type", not_null)]
    kind: Field<FieldType>,
    /// For `text` (by default 255) and the items of a `text_list` (20).
    max_length: Field<Int<1, 2000>>,
    /// For a `text_list` (by default 10).
    max_items: Field<Int<1, 100>>,
    /// For a `number`.
    min: Field<SafeInteger>,
    max: Field<SafeInteger>,
    /// Required for a `choice`.
    choices: Field<List<String, MAX_CHOICES>>,
    privacy: Field<Privacy>,
    written_by: Field<Writer>,
    weight: Field<Weight>,
    searchable: Field<bool>,
    retired: Field<bool>,
    unknown: Unknown,
}

impl SchemaPatch {
    /// The schema that would be `version`.
    pub(super) fn merge(self, old: &Schema, version: i64) -> Result<Schema> {
        let mut new = old.clone();
        let mut problems = Problems::new(&self.unknown);
        for (key, patch) in problems.replacement("fields", self.fields).unwrap_or_default() {
            let path = format!("fields.{key}");
            let old = old.fields.get(&key);
            let patch = match Field::<Nested<FieldPatch>>::from(patch) {
                Field::Null => Field::Bad(errors::field_cannot_be_removed()),
                patch if old.is_none() => patch.and_then(|patch| check_key(&key).map(|()| patch)),
                patch => patch,
            };
            if let Some(Nested(patch)) = problems.optional(&path, patch) {
                let mut inner = Problems::new(&patch.unknown);
                new.fields.insert(key, patch.merge(old, version, &mut inner));
                problems.nest(&path, inner);
            }
        }
        for (name, weight) in problems.replacement("weights", self.weights).unwrap_or_default() {
            let path = format!("weights.{name}");
            match new.weights.get_mut(&name) {
                Some(kept) => *kept = problems.optional(&path, Field::<Weight>::from(weight)).unwrap_or(0),
                None => problems.add(&path, unknown_field()),
            }
        }
        if new.fields.len() > MAX_FIELDS {
            problems.add("fields", errors::too_many_fields(MAX_FIELDS));
        }
        let sum: i64 =
            new.weights.values().sum::<i64>() + new.in_use().map(|(_, field)| field.weight).sum::<i64>();
        if sum != FULL_SCORE {
            problems.add("weights", errors::wrong_weight_sum(FULL_SCORE, sum));
        }
        problems.finish().map(|()| new)
    }
}

fn check_key(key: &str) -> Result<(), Invalid> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    if !key.starts_with(|c: char| c.is_ascii_lowercase())
        || key.len() > MAX_KEY_CHARS
        || !key.chars().all(is_allowed)
    {
        return Err(errors::not_a_field_key(MAX_KEY_CHARS));
    }
    match view::is_core_field(key) || IMPORT_COLUMNS.contains(&key) {
        true => Err(errors::built_in_field()),
        false => Ok(()),
    }
}

impl FieldPatch {
    fn merge(self, old: Option<&FieldDefinition>, version: i64, problems: &mut Problems) -> FieldDefinition {
        let kind = match old {
            Some(old) => problems.replacement("type", self.kind).unwrap_or(old.kind),
            None => problems.required("type", self.kind.required()).unwrap_or_default(),
        };
        let old = match old.cloned() {
            Some(old) if old.kind != kind => FieldDefinition {
                max_length: None,
                max_items: None,
                min: None,
                max: None,
                choices: None,
                retyped_in: Some(version),
                ..old
            },
            old => old.unwrap_or_default(),
        };
        let choices = |choices| rules::distinct_lines(choices, MAX_CHOICE_CHARS);
        let new = FieldDefinition {
            label: problems.merge("label", self.label, &old.label),
            label_zh: problems.merge("label_zh", self.label_zh, &old.label_zh),
            group: problems.merge("group", self.group, &old.group),
            kind,
            max_length: problems.merge("max_length", self.max_length, &old.max_length),
            max_items: problems.merge("max_items", self.max_items, &old.max_items),
            min: problems.merge("min", self.min, &old.min),
            max: problems.merge("max", self.max, &old.max),
            choices: problems.merge_with("choices", self.choices, &old.choices, choices),
            privacy: problems.merge("privacy", self.privacy, &Some(old.privacy)).unwrap_or_default(),
            written_by: problems
                .merge("written_by", self.written_by, &Some(old.written_by))
                .unwrap_or_default(),
            weight: problems.merge("weight", self.weight, &Some(old.weight)).unwrap_or(0),
            searchable: problems.merge("searchable", self.searchable, &Some(old.searchable)).unwrap_or(false),
            retired: problems.merge("retired", self.retired, &Some(old.retired)).unwrap_or(false),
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
            problems.add(name, errors::not_for_this_type());
        }
    }
    match field.kind {
        Text => field.max_length = field.max_length.or(Some(255)),
        TextList => {
            field.max_length = field.max_length.or(Some(20));
            field.max_items = field.max_items.or(Some(10));
        }
        Choice if field.choices.as_ref().is_none_or(Vec::is_empty) => problems.add("choices", required()),
        Number if field.min.zip(field.max).is_some_and(|(min, max)| min > max) => {
            problems.add("max", errors::max_below_min());
        }
        _ => {}
    }
    field
}
