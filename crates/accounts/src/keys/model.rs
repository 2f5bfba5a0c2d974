//! A service key, and the requests that make and change one.

use jishi_kernel::input::{
    Choice, Components, Field, FieldType, FromJson, HasSchema, Int, Invalid, Line, Problems, Request,
    Required, Unknown,
};
use jishi_kernel::{KeyId, Result, Scope, Timestamp};
use jishi_platform::db::{Column, Columns};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::VariantArray;
use utoipa::ToSchema;

use crate::errors;
use crate::secret::TokenFormat;

pub(super) const KEY_TOKEN: TokenFormat = TokenFormat("jsk");
const DEFAULT_CALLS_PER_SECOND: i64 = 5_000;

type KeyName = Line<64>;
type CallsPerSecond = Int<1, 1_000_000>;

/// Checks the name of a granted field. The crate `profiles` knows which fields exist.
pub type GrantRule<'a> = &'a (dyn Fn(&str) -> Result<(), Invalid> + Sync);

#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema, Columns)]
pub struct ServiceKey {
    pub id: KeyId,
    pub name: String,
    #[column(json, name = "scopes_json")]
    pub scopes: Vec<Scope>,
    /// The controlled profile fields that it may see.
    #[column(json, name = "grants_json")]
    pub grants: Vec<String>,
    /// On each instance. Null for no limit.
    pub calls_per_second: Option<i64>,
    pub status: KeyStatus,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, VariantArray, Choice, Column)]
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

#[derive(Serialize, ToSchema)]
pub struct IssuedKey {
    #[serde(flatten)]
    #[schema(inline)]
    pub key: ServiceKey,
    /// The bearer token. It is shown only now.
    pub token: String,
}

#[derive(Request)]
pub struct NewKey {
    /// Which service holds it.
    #[request(example = "search")]
    name: Required<KeyName>,
    scopes: Required<Scopes>,
    /// Controlled profile fields, such as `age_band`, `region` or `extra.job_title`.
    grants: Field<Vec<String>>,
    /// On each instance. 5,000 if absent, and no limit if null.
    calls_per_second: Field<CallsPerSecond>,
    unknown: Unknown,
}

impl NewKey {
    pub(super) fn check(self, id: KeyId, now: Timestamp, rule: GrantRule) -> Result<ServiceKey> {
        let mut problems = Problems::new(&self.unknown);
        let name = problems.required("name", self.name);
        let scopes = problems.required("scopes", self.scopes);
        let grants = problems
            .optional_with("grants", self.grants, |names| check_grants(names, rule))
            .unwrap_or_default();
        let calls_per_second =
            problems.merge("calls_per_second", self.calls_per_second, &Some(DEFAULT_CALLS_PER_SECOND));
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

#[derive(Clone, Default, Request)]
pub struct KeyPatch {
    #[request(not_null)]
    name: Field<KeyName>,
    #[request(not_null)]
    scopes: Field<Scopes>,
    /// Controlled profile fields, such as `age_band`, `region` or `extra.job_title`.
    grants: Field<Vec<String>>,
    /// On each instance. Null for no limit.
    calls_per_second: Field<CallsPerSecond>,
    /// Revoking is final.
    #[request(not_null)]
    status: Field<KeyStatus>,
    unknown: Unknown,
}

impl KeyPatch {
    pub(super) fn merge(self, old: &ServiceKey, rule: GrantRule) -> Result<ServiceKey> {
        let mut problems = Problems::new(&self.unknown);
        let new = ServiceKey {
            name: problems.replacement("name", self.name).unwrap_or_else(|| old.name.clone()),
            scopes: problems.replacement("scopes", self.scopes).unwrap_or_else(|| old.scopes.clone()),
            grants: problems
                .merge_with("grants", self.grants, &Some(old.grants.clone()), |names| {
                    check_grants(names, rule)
                })
                .unwrap_or_default(),
            calls_per_second: problems.merge(
                "calls_per_second",
                self.calls_per_second,
                &old.calls_per_second,
            ),
            status: problems.replacement("status", self.status).unwrap_or(old.status),
            ..*old
        };
        problems.finish()?;
        if old.status == KeyStatus::Revoked && new != *old {
            return Err(errors::revoked_key_cannot_change());
        }
        Ok(new)
    }
}

/// At least one scope. They are sorted, and repeats are dropped.
#[derive(Clone)]
struct Scopes;

impl FieldType for Scopes {
    type Value = Vec<Scope>;

    fn read(json: Value) -> Result<Vec<Scope>, Invalid> {
        Vec::from_json(json)
    }

    fn check(mut scopes: Vec<Scope>) -> Result<Vec<Scope>, Invalid> {
        scopes.sort_unstable();
        scopes.dedup();
        if scopes.is_empty() { Err(errors::no_scopes()) } else { Ok(scopes) }
    }
}

impl HasSchema for Scopes {
    fn json_schema(components: &mut Components) -> Value {
        json!({"type": "array", "items": Scope::json_schema(components), "minItems": 1})
    }
}

fn check_grants(mut names: Vec<String>, rule: GrantRule) -> Result<Vec<String>, Invalid> {
    names.sort_unstable();
    names.dedup();
    names.iter().try_for_each(|name| rule(name)).map(|()| names)
}
