use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::errors;
use crate::input::{FromJson, Invalid, MAX_SAFE_INTEGER, within};

/// An amount of money in whole cents (分).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(example = 990)]
pub struct Cents(pub i64);

crate::schema_by_reference!(Cents);

impl FromJson for Cents {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        let cents = value.as_i64().ok_or_else(errors::not_cents)?;
        within(0..=MAX_SAFE_INTEGER)(cents).map(Self)
    }
}
