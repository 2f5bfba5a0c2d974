//! The tags that operators put on a member. A tag is internal unless an operator marks it as shown.

use jishi_kernel::input::{Field, FromJson, Invalid, List, Problems, Request, at_most};
use jishi_kernel::{Timestamp, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::errors;

const MAX_TAGS: usize = 50;
const MAX_NAME_CHARS: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredTag", into = "StoredTag")]
pub struct Tag {
    pub name: String,
    pub expires_at: Option<Timestamp>,
    /// Whether the member may read it.
    pub is_shown: bool,
}

impl Tag {
    pub fn is_active_at(&self, now: Timestamp) -> bool {
        self.expires_at.is_none_or(|expires_at| expires_at > now)
    }
}

/// A tag in rows and audit records. One that is not marked as internal is shown.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredTag {
    Name(String),
    Full {
        name: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        expires_at: Option<Timestamp>,
        #[serde(skip_serializing_if = "Option::is_none")]
        visibility: Option<Visibility>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Visibility {
    Internal,
}

impl From<StoredTag> for Tag {
    fn from(stored: StoredTag) -> Self {
        match stored {
            StoredTag::Name(name) => Self { name, expires_at: None, is_shown: true },
            StoredTag::Full { name, expires_at, visibility } => {
                Self { name, expires_at, is_shown: visibility.is_none() }
            }
        }
    }
}

impl From<Tag> for StoredTag {
    fn from(Tag { name, expires_at, is_shown }: Tag) -> Self {
        if is_shown && expires_at.is_none() {
            return Self::Name(name);
        }
        Self::Full { name, expires_at, visibility: (!is_shown).then_some(Visibility::Internal) }
    }
}

/// A name, or a name with an expiry and with whether the member sees it. Without `shown`, a new tag is internal,
/// and one that the member has already stays as it is.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(untagged)]
#[schema(as = OperatorTag)]
enum NewTag {
    Name(String),
    Expiring { name: String, expires_at: Timestamp, shown: Option<bool> },
    Lasting(LastingTag),
}

// Closed to other fields, so that a tag with an expiry fits only one of the documented forms.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = LastingOperatorTag)]
struct LastingTag {
    name: String,
    shown: Option<bool>,
}

impl NewTag {
    fn into_tag(self, old: &[Tag]) -> Tag {
        let (name, expires_at, shown) = match self {
            Self::Name(name) => (name, None, None),
            Self::Expiring { name, expires_at, shown } => (name, Some(expires_at), shown),
            Self::Lasting(LastingTag { name, shown }) => (name, None, shown),
        };
        let is_shown = shown.or_else(|| find(old, &name).map(|old| old.is_shown)).unwrap_or(false);
        Tag { name, expires_at, is_shown }
    }
}

impl FromJson for NewTag {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        let name = |value| text::line(MAX_NAME_CHARS)(String::from_json(value)?);
        let is_known = |key: &String| ["name", "expires_at", "shown"].contains(&key.as_str());
        match value {
            Value::Object(mut tag) if tag.keys().all(is_known) => {
                let mut take = |key: &str| tag.remove(key).filter(|value| !value.is_null());
                let name = name(take("name").unwrap_or_default())?;
                let shown = take("shown").map(bool::from_json).transpose()?;
                match take("expires_at") {
                    Some(time) => Ok(Self::Expiring { name, expires_at: Timestamp::from_json(time)?, shown }),
                    None => Ok(Self::Lasting(LastingTag { name, shown })),
                }
            }
            Value::String(_) => name(value).map(Self::Name),
            _ => Err(errors::not_tags()),
        }
    }
}

jishi_kernel::schema_by_reference!(NewTag);

pub fn find<'a>(tags: &'a [Tag], name: &str) -> Option<&'a Tag> {
    tags.iter().find(|tag| tag.name == name)
}

#[derive(Clone, Default, Request)]
pub struct TagsPatch {
    /// Replaces all of them. A bare name that the member has already keeps its expiry.
    operator_tags: Field<List<NewTag, MAX_TAGS>>,
    /// Adds these, or sets their expiry anew.
    add_operator_tags: Field<List<NewTag, MAX_TAGS>>,
    remove_operator_tags: Field<List<String, MAX_TAGS>>,
    /// Lets the member read those of these tags that they have.
    show_operator_tags: Field<List<String, MAX_TAGS>>,
    /// Makes these tags internal, if the member has them.
    hide_operator_tags: Field<List<String, MAX_TAGS>>,
}

impl TagsPatch {
    /// Every change also drops the tags that have expired.
    pub fn merge(self, old: &[Tag], now: Timestamp, problems: &mut Problems) -> Vec<Tag> {
        let old: Vec<Tag> = old.iter().filter(|tag| tag.is_active_at(now)).cloned().collect();
        let require_unexpired = |tags: Vec<NewTag>| {
            let tags = Vec::from_iter(tags.into_iter().map(|tag| tag.into_tag(&old)));
            match tags.iter().all(|tag| tag.is_active_at(now)) {
                true => Ok(tags),
                false => Err(errors::expiry_in_the_past()),
            }
        };
        let mut kept = match problems.clearable_with("operator_tags", self.operator_tags, require_unexpired) {
            Some(replacement) => replacement.unwrap_or_default(),
            None => old.clone(),
        };
        for tag in &mut kept {
            tag.expires_at = tag.expires_at.or_else(|| find(&old, &tag.name)?.expires_at);
        }
        let added = problems
            .optional_with("add_operator_tags", self.add_operator_tags, require_unexpired)
            .unwrap_or_default();
        let mut names = |name: &str, field: Field<List<String, MAX_TAGS>>| {
            problems.optional(name, field).unwrap_or_default()
        };
        let removed = names("remove_operator_tags", self.remove_operator_tags);
        let shown = names("show_operator_tags", self.show_operator_tags);
        let hidden = names("hide_operator_tags", self.hide_operator_tags);

        let mut tags: Vec<Tag> = Vec::new();
        for mut tag in kept.into_iter().chain(added).filter(|tag| !removed.contains(&tag.name)) {
            tag.is_shown = (tag.is_shown || shown.contains(&tag.name)) && !hidden.contains(&tag.name);
            match tags.iter_mut().find(|earlier| earlier.name == tag.name) {
                Some(earlier) => *earlier = tag,
                None => tags.push(tag),
            }
        }
        problems.check("operator_tags", at_most(MAX_TAGS)(tags)).unwrap_or(old)
    }
}
