//! Who sees what of a profile.

use jiff::civil::Date;
use jishi_kernel::{Caller, MemberId, Permission, Timestamp};
use serde::Serialize;
use utoipa::ToSchema;

use crate::model::{Gender, Profile, Status};
use crate::rules;

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Public = 0,
    Trusted = 1,
}

impl Audience {
    pub fn of(caller: &Caller, member_id: MemberId) -> Self {
        if caller.is(member_id) || caller.may(Permission::ReadMembers) { Self::Trusted } else { Self::Public }
    }
}

/// Unset fields are left out. Other members see only `id`, `version`, `nickname`, `avatar_url`, `gender`
/// and `signature`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Profile)]
pub struct ProfileView {
    pub id: MemberId,
    pub version: i64,
    nickname: Option<String>,
    avatar_url: Option<String>,
    gender: Gender,
    signature: Option<String>,
    #[schema(value_type = Option<String>, format = Date)]
    birthday: Option<Date>,
    /// Whole years, in the configured time zone.
    age: Option<i16>,
    country: Option<String>,
    province: Option<String>,
    city: Option<String>,
    status: Option<Status>,
    created_at: Option<Timestamp>,
    updated_at: Option<Timestamp>,
}

impl ProfileView {
    pub(crate) fn new(profile: &Profile, audience: Audience, today: Date) -> Self {
        let public = &profile.fields;
        let controlled = (audience == Audience::Trusted).then_some(profile);
        let birthday = controlled.and_then(|profile| profile.fields.birthday);
        Self {
            id: profile.id,
            version: profile.version,
            nickname: public.nickname.clone(),
            avatar_url: public.avatar_url.clone(),
            gender: public.gender,
            signature: public.signature.clone(),
            birthday,
            age: birthday.map(|birthday| rules::age(birthday, today)),
            country: controlled.and_then(|profile| profile.fields.country.clone()),
            province: controlled.and_then(|profile| profile.fields.province.clone()),
            city: controlled.and_then(|profile| profile.fields.city.clone()),
            status: controlled.map(|profile| profile.status),
            created_at: controlled.map(|profile| profile.created_at),
            updated_at: controlled.map(|profile| profile.updated_at),
        }
    }
}
