//! The tags that operators put on a member.

use jishi_kernel::input::{Field, FromJson, Invalid, Problems, at_most};
use jishi_kernel::{Timestamp, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

const MAX_TAGS: usize = 50;
const MAX_CHARS: usize = 32;

/// A name, or a name with an expiry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
#[schema(as = OperatorTag)]
pub enum Tag {
    Lasting(String),
    Expiring { name: String, expires_at: Timestamp },
}

impl Tag {
    pub fn name(&self) -> &String {
        let (Self::Lasting(name) | Self::Expiring { name, .. }) = self;
        name
    }

    pub fn expires_at(&self) -> Option<Timestamp> {
        match self {
            Self::Lasting(_) => None,
            Self::Expiring { expires_at, .. } => Some(*expires_at),
        }
    }

    pub fn holds_at(&self, now: Timestamp) -> bool {
        self.expires_at().is_none_or(|expires_at| expires_at > now)
    }
}

impl FromJson for Tag {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        let name = |value| text::line(MAX_CHARS)(String::from_json(value)?);
        match value {
            Value::Object(mut tag) if tag.keys().all(|key| key == "name" || key == "expires_at") => {
                let name = name(tag.remove("name").unwrap_or_default())?;
                match tag.remove("expires_at").unwrap_or_default() {
                    Value::Null => Ok(Self::Lasting(name)),
                    time => Ok(Self::Expiring { name, expires_at: Timestamp::from_json(time)? }),
                }
            }
            Value::String(_) => name(value).map(Self::Lasting),
            _ => Err(Invalid::wrong_type("a list of names, or of objects with name and expires_at")),
        }
    }
}

#[derive(Clone, Default, Deserialize, ToSchema)]
pub struct TagsPatch {
    /// Replaces all of them. A bare name that the member has already keeps its expiry.
    #[serde(default)]
    #[schema(value_type = Option<Vec<Tag>>, max_items = 50)]
    operator_tags: Field<Vec<Tag>>,
    /// Adds these, or sets their expiry anew.
    #[serde(default)]
    #[schema(value_type = Option<Vec<Tag>>, max_items = 50)]
    add_operator_tags: Field<Vec<Tag>>,
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>, max_items = 50)]
    remove_operator_tags: Field<Vec<String>>,
}

impl TagsPatch {
    /// Expired tags go with any change.
    pub fn merge(self, old: &[Tag], now: Timestamp, problems: &mut Problems) -> Vec<Tag> {
        let current = |tags: Vec<Tag>| match tags.iter().all(|tag| tag.holds_at(now)) {
            true => at_most(MAX_TAGS)(tags),
            false => Err(Invalid::new("in_the_past", "an expiry must be in the future")),
        };
        let old: Vec<Tag> = old.iter().filter(|tag| tag.holds_at(now)).cloned().collect();
        let kept = problems
            .merge("operator_tags", self.operator_tags, &Some(old.clone()), current)
            .unwrap_or_default();
        let with_old_expiry = |tag: Tag| match &tag {
            Tag::Lasting(name) => old.iter().find(|old| old.name() == name).cloned().unwrap_or(tag),
            Tag::Expiring { .. } => tag,
        };
        let added =
            problems.optional("add_operator_tags", self.add_operator_tags, current).unwrap_or_default();
        let removed = problems
            .optional("remove_operator_tags", self.remove_operator_tags, at_most(MAX_TAGS))
            .unwrap_or_default();
        let mut tags: Vec<Tag> = Vec::new();
        for tag in
            kept.into_iter().map(with_old_expiry).chain(added).filter(|tag| !removed.contains(tag.name()))
        {
            match tags.iter_mut().find(|earlier| earlier.name() == tag.name()) {
                Some(earlier) => *earlier = tag,
                None => tags.push(tag),
            }
        }
        problems.check("operator_tags", at_most(MAX_TAGS)(tags)).unwrap_or(old)
    }
}
