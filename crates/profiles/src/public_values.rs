//! What a member's edit would newly show to everyone, for a content check.

use jishi_kernel::input::Problems;
use jishi_kernel::{MemberId, Result, boxed};
use serde_json::Value;
use strum::VariantArray;

use crate::Profiles;
use crate::model::Fields;
use crate::patch::{Author, ProfilePatch, StaffPatch};
use crate::schema::{FieldType, Privacy, Schema};
use crate::shown_field::ShownField;

/// Blank and unchanged values are left out.
#[derive(Default)]
pub struct PublicValues {
    pub shown: Vec<(ShownField, String)>,
    /// Each with its path, such as `extra.status_text`.
    pub extra: Vec<(String, PublicExtra)>,
}

/// The value of an extension field that a member writes freely and everyone reads.
pub enum PublicExtra {
    /// The items of a list have a line each.
    Text(String),
    Url,
}

impl PublicValues {
    pub fn is_empty(&self) -> bool {
        self.shown.is_empty() && self.extra.is_empty()
    }
}

#[boxed]
impl Profiles {
    /// Validates a member's patch without storing it, if it names a field that others may see.
    pub async fn new_public_values(&self, id: MemberId, patch: &ProfilePatch) -> Result<PublicValues> {
        if patch.extra.is_absent() && !ShownField::VARIANTS.iter().any(|field| patch.names(*field)) {
            return Ok(PublicValues::default());
        }
        let old = self.require(id).await?;
        let context = self.context();
        let mut problems = Problems::default();
        let new = StaffPatch::from(patch.clone()).merge(&old.fields, Author::Member, &context, &mut problems);
        problems.finish()?;
        Ok(PublicValues {
            shown: new_shown(&old.fields, &new),
            extra: new_extra(&old.fields, &new, &context.schema),
        })
    }
}

fn new_shown(old: &Fields, new: &Fields) -> Vec<(ShownField, String)> {
    let if_changed = |&field: &ShownField| {
        let value = field.of(new).filter(|value| !value.trim().is_empty())?;
        (field.of(old) != Some(value)).then(|| (field, value.clone()))
    };
    ShownField::VARIANTS.iter().filter_map(if_changed).collect()
}

fn new_extra(old: &Fields, new: &Fields, schema: &Schema) -> Vec<(String, PublicExtra)> {
    let old_values = old.extra.values();
    let if_public = |(key, value): (String, Value)| {
        let field = schema.field(&key).filter(|field| field.privacy == Privacy::Public)?;
        if old_values.get(&key) == Some(&value) {
            return None;
        }
        let path = format!("extra.{key}");
        let text = match field.kind {
            FieldType::Text => value.as_str()?.to_owned(),
            FieldType::TextList => {
                Vec::from_iter(value.as_array()?.iter().filter_map(Value::as_str)).join("\n")
            }
            FieldType::Url => return Some((path, PublicExtra::Url)),
            FieldType::Number | FieldType::Boolean | FieldType::Date | FieldType::Choice => return None,
        };
        (!text.trim().is_empty()).then_some((path, PublicExtra::Text(text)))
    };
    new.extra.values().into_iter().filter_map(if_public).collect()
}
