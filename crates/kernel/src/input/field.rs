//! One field of a request, as it was sent.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use serde_json::Value;

use super::json::FromJson;
use crate::invalid::Invalid;

/// What a [`Field`] holds. A type such as `Line<20>` stands for a plain value together with its rule.
pub trait FieldType {
    type Value;

    fn read(json: Value) -> Result<Self::Value, Invalid>;

    /// Apart from `read`, so that a patch can repeat a value that was stored before the rule existed.
    fn check(value: Self::Value) -> Result<Self::Value, Invalid>;
}

impl<T: FromJson> FieldType for T {
    type Value = T;

    fn read(json: Value) -> Result<T, Invalid> {
        T::from_json(json)
    }

    fn check(value: T) -> Result<T, Invalid> {
        Ok(value)
    }
}

/// An optional field. Its value is read, and not yet checked.
#[derive(Clone, Debug, Default)]
pub enum Field<T: FieldType> {
    #[default]
    Absent,
    Null,
    Set(T::Value),
    Bad(Invalid),
}

impl<T: FieldType> From<Value> for Field<T> {
    fn from(json: Value) -> Self {
        match json {
            Value::Null => Self::Null,
            json => T::read(json).map_or_else(Self::Bad, Self::Set),
        }
    }
}

impl<T: FieldType> From<Option<T::Value>> for Field<T> {
    fn from(value: Option<T::Value>) -> Self {
        value.map_or(Self::Absent, Self::Set)
    }
}

impl<T: FieldType> Field<T> {
    /// The value, if one of the right type was sent.
    pub fn given(&self) -> Option<&T::Value> {
        if let Self::Set(value) = self { Some(value) } else { None }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// For a field that is `required_on_create`.
    pub fn required(self) -> Required<T> {
        Required(self)
    }

    /// Checks the value, and converts it.
    pub fn and_then<U: FromJson>(self, convert: impl FnOnce(T::Value) -> Result<U, Invalid>) -> Field<U> {
        match self {
            Self::Absent => Field::Absent,
            Self::Null => Field::Null,
            Self::Set(value) => T::check(value).and_then(convert).map_or_else(Field::Bad, Field::Set),
            Self::Bad(invalid) => Field::Bad(invalid),
        }
    }
}

/// A field that must be sent.
pub struct Required<T: FieldType>(pub Field<T>);

impl<T: FieldType> Clone for Required<T>
where
    Field<T>: Clone,
{
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: FieldType> std::fmt::Debug for Required<T>
where
    Field<T>: std::fmt::Debug,
{
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<T: FieldType> Default for Required<T> {
    fn default() -> Self {
        Self(Field::Absent)
    }
}

/// The keys of a request that it has no field for.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Unknown(pub(super) BTreeMap<String, IgnoredAny>);
