use jiff::civil::Date;
use jishi_kernel::input::{FromJson, Invalid};
use jishi_kernel::{Error, MemberId, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use crate::tags::Tag;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    pub id: MemberId,
    pub fields: Fields,
    /// As stored, for filters. It lags a change of weights, so replies compute their own.
    pub completeness: i64,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// What has a history. Each name here is also the name in requests, events and audit records.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fields {
    pub nickname: Option<String>,
    pub avatar_url: Option<String>,
    pub gender: Gender,
    pub birthday: Option<Date>,
    pub country: Option<String>,
    pub province: Option<String>,
    pub city: Option<String>,
    pub signature: Option<String>,
    pub extra: Extra,
    pub operator_tags: Vec<Tag>,
    pub has_phone: bool,
    pub status: Status,
    /// The member's wish to be deactivated, which outlasts a ban. It only ever changes with `status`.
    pub has_left: bool,
}

impl Fields {
    /// With each extension field under a name of its own, `extra.KEY`.
    pub(crate) fn flattened(&self) -> Map<String, Value> {
        let Value::Object(mut flat) = json!(self) else { return Map::new() };
        flat.remove("has_left");
        if let Some(Value::Object(extra)) = flat.remove("extra") {
            flat.extend(extra.into_iter().map(|(key, value)| (format!("extra.{key}"), value)));
        }
        flat
    }
}

/// The extension fields as they were written. Kept as text, which a cache holds in a tenth of the space.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Extra(Option<Box<RawValue>>);

impl Extra {
    pub(crate) fn new(values: &Map<String, Value>) -> Self {
        Self(serde_json::value::to_raw_value(values).ok().filter(|_| !values.is_empty()))
    }

    pub(crate) fn json(&self) -> &str {
        self.0.as_deref().map_or("{}", RawValue::get)
    }

    pub fn values(&self) -> Map<String, Value> {
        serde_json::from_str(self.json()).unwrap_or_default()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.json() == "{}"
    }
}

impl PartialEq for Extra {
    fn eq(&self, other: &Self) -> bool {
        self.json() == other.json()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Gender {
    #[default]
    Unknown = 0,
    Male = 1,
    Female = 2,
    Undisclosed = 3,
}

impl Gender {
    pub const ALL: [Self; 4] = [Self::Unknown, Self::Male, Self::Female, Self::Undisclosed];
}

impl FromJson for Gender {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        jishi_kernel::input::choice(value, "unknown, male, female or undisclosed")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = MemberStatus)]
pub enum Status {
    #[default]
    Active = 1,
    Deactivated = 2,
    Disabled = 3,
    Erased = 4,
}

impl Status {
    pub const ALL: [Self; 4] = [Self::Active, Self::Deactivated, Self::Disabled, Self::Erased];

    pub fn require_not_erased(self) -> jishi_kernel::Result<()> {
        (self != Self::Erased)
            .then_some(())
            .ok_or_else(|| Error::conflict("member_erased", "this member has been erased"))
    }
}

impl FromJson for Status {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        jishi_kernel::input::choice(value, "active, deactivated, disabled or erased")
    }
}
