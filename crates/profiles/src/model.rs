use jiff::civil::Date;
use jishi_kernel::input::{FromJson, Invalid};
use jishi_kernel::{MemberId, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    pub id: MemberId,
    pub fields: Fields,
    pub status: Status,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// What a patch can change. Each name here is also the name in requests, events and audit records.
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
    fn from_json(value: serde_json::Value) -> Result<Self, Invalid> {
        jishi_kernel::input::choice(value, "unknown, male, female or undisclosed")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = MemberStatus)]
pub enum Status {
    Active = 1,
    Deactivated = 2,
    Disabled = 3,
    Erased = 4,
}

impl Status {
    pub const ALL: [Self; 4] = [Self::Active, Self::Deactivated, Self::Disabled, Self::Erased];
}

impl FromJson for Status {
    fn from_json(value: serde_json::Value) -> Result<Self, Invalid> {
        jishi_kernel::input::choice(value, "active, deactivated, disabled or erased")
    }
}
