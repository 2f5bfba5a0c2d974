use jishi_kernel::input::{Field, FromJson, Invalid, Problems, Unknown, choice, within};
use jishi_kernel::{Error, KeyId, Result, Scope, Timestamp, text};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const DEFAULT_QUOTA: i64 = 5_000;
const QUOTAS: std::ops::RangeInclusive<i64> = 1..=1_000_000;

/// Which fields there are to grant is for profiles to say.
pub type GrantRule<'a> = &'a (dyn Fn(&str) -> Result<(), Invalid> + Sync);

#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ServiceKey {
    pub id: KeyId,
    pub name: String,
    pub scopes: Vec<Scope>,
    /// The controlled profile fields that it may see.
    pub grants: Vec<String>,
    /// On each instance. Null for no limit.
    pub calls_per_second: Option<i64>,
    pub status: KeyStatus,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum KeyStatus {
    Active = 1,
    Revoked = 2,
}

impl std::fmt::Display for KeyStatus {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl FromJson for KeyStatus {
    fn from_json(value: serde_json::Value) -> Result<Self, Invalid> {
        choice(value, "active or revoked")
    }
}

#[derive(Serialize, ToSchema)]
pub struct IssuedKey {
    #[serde(flatten)]
    #[schema(inline)]
    pub key: ServiceKey,
    /// The bearer token. It is shown only now.
    pub token: String,
}

#[derive(Deserialize, ToSchema)]
pub struct NewKey {
    /// Which service holds it.
    #[serde(default)]
    #[schema(value_type = String, required, min_length = 1, max_length = 64, example = "search")]
    name: Field<String>,
    #[serde(default)]
    #[schema(value_type = Vec<Scope>, required, min_items = 1)]
    scopes: Field<Vec<Scope>>,
    /// Controlled profile fields, such as `age_band`, `region` or `extra.job_title`.
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>)]
    grants: Field<Vec<String>>,
    /// On each instance. 5,000 if absent, and no limit if null.
    #[serde(default)]
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 1_000_000)]
    calls_per_second: Field<i64>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl NewKey {
    pub(super) fn check(self, id: KeyId, now: Timestamp, rule: GrantRule) -> Result<ServiceKey> {
        let mut problems = Problems::new(&self.unknown);
        let name = problems.required_with("name", self.name, text::line(64));
        let scopes = problems.required_with("scopes", self.scopes, scopes);
        let grants =
            problems.optional_with("grants", self.grants, |names| grants(names, rule)).unwrap_or_default();
        let calls_per_second = problems.merge_with(
            "calls_per_second",
            self.calls_per_second,
            &Some(DEFAULT_QUOTA),
            within(QUOTAS),
        );
        let (name, scopes) = problems.finish_with(|| name.zip(scopes))?;
        Ok(ServiceKey {
            id,
            name,
            scopes,
            grants,
            calls_per_second,
            status: KeyStatus::Active,
            version: 1,
            created_at: now,
            updated_at: now,
        })
    }
}

#[derive(Clone, Default, Deserialize, ToSchema)]
pub struct KeyPatch {
    #[serde(default)]
    #[schema(value_type = String, required = false, min_length = 1, max_length = 64)]
    name: Field<String>,
    #[serde(default)]
    #[schema(value_type = Vec<Scope>, required = false, min_items = 1)]
    scopes: Field<Vec<Scope>>,
    /// Controlled profile fields, such as `age_band`, `region` or `extra.job_title`.
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>)]
    grants: Field<Vec<String>>,
    /// On each instance. Null for no limit.
    #[serde(default)]
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 1_000_000)]
    calls_per_second: Field<i64>,
    /// Revoking is final.
    #[serde(default)]
    #[schema(value_type = KeyStatus, required = false)]
    status: Field<KeyStatus>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl KeyPatch {
    pub(super) fn merge(self, old: &ServiceKey, rule: GrantRule) -> Result<ServiceKey> {
        let mut problems = Problems::new(&self.unknown);
        let new = ServiceKey {
            name: problems
                .replacement_with("name", self.name, text::line(64))
                .unwrap_or_else(|| old.name.clone()),
            scopes: problems
                .replacement_with("scopes", self.scopes, scopes)
                .unwrap_or_else(|| old.scopes.clone()),
            grants: problems
                .merge_with("grants", self.grants, &Some(old.grants.clone()), |names| grants(names, rule))
                .unwrap_or_default(),
            calls_per_second: problems.merge_with(
                "calls_per_second",
                self.calls_per_second,
                &old.calls_per_second,
                within(QUOTAS),
            ),
            status: problems.replacement_with("status", self.status, Ok).unwrap_or(old.status),
            ..*old
        };
        problems.finish()?;
        if old.status == KeyStatus::Revoked && new != *old {
            return Err(Error::conflict("key_revoked", "a revoked key cannot change; make a new one"));
        }
        Ok(new)
    }
}

fn scopes(mut scopes: Vec<Scope>) -> Result<Vec<Scope>, Invalid> {
    scopes.sort_unstable();
    scopes.dedup();
    if scopes.is_empty() { Err(Invalid::new("empty", "must name at least one scope")) } else { Ok(scopes) }
}

fn grants(mut names: Vec<String>, rule: GrantRule) -> Result<Vec<String>, Invalid> {
    names.sort_unstable();
    names.dedup();
    names.iter().try_for_each(|name| rule(name)).map(|()| names)
}
