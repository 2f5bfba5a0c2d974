//! Reading what callers send, so that every mistake in a request is reported at once.
//!
//! A request is a struct of [`Field`]s and one flattened [`Unknown`]. Deserialising it never fails on a
//! value; the use case then collects each field through [`Problems`].

mod edit;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

pub use self::edit::{Edit, Reason};
pub use crate::invalid::Invalid;
use crate::{Error, FieldError};

/// The largest integer that JavaScript and Lua hold exactly.
pub const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;
/// Keeps the reply small when a body is nothing but wrong keys.
const MAX_REPORTED: usize = 600;

/// A type that a [`Field`] can hold.
pub trait FromJson: Sized {
    fn from_json(value: Value) -> Result<Self, Invalid>;
}

impl FromJson for String {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        match value {
            Value::String(text) => Ok(text),
            _ => Err(Invalid::wrong_type("a string")),
        }
    }
}

impl FromJson for bool {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        value.as_bool().ok_or_else(|| Invalid::wrong_type("true or false"))
    }
}

impl FromJson for i64 {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        value.as_i64().ok_or_else(|| Invalid::wrong_type("a whole number"))
    }
}

impl FromJson for Map<String, Value> {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        match value {
            Value::Object(object) => Ok(object),
            _ => Err(Invalid::wrong_type("an object")),
        }
    }
}

impl<T: FromJson> FromJson for Vec<T> {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        match value {
            Value::Array(items) => items.into_iter().map(T::from_json).collect(),
            _ => Err(Invalid::wrong_type("a list")),
        }
    }
}

/// Reads an enum from one of its names, which `choices` lists for the message.
pub fn choice<T: DeserializeOwned>(value: Value, choices: &str) -> Result<T, Invalid> {
    let variant = value.is_string().then(|| serde_json::from_value(value).ok()).flatten();
    variant.ok_or_else(|| Invalid::new("not_a_choice", format!("must be {choices}")))
}

/// A JSON object that is a request of its own, such as the `changes` of an operator's edit.
#[derive(Clone, Debug)]
pub struct Nested<T>(pub T);

impl<T: DeserializeOwned> FromJson for Nested<T> {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        serde_json::from_value(value).map(Self).map_err(|_| Invalid::wrong_type("an object"))
    }
}

/// One member of a request, as it was sent.
#[derive(Clone, Debug, Default)]
pub enum Field<T> {
    #[default]
    Absent,
    Null,
    Set(T),
    Bad(Invalid),
}

impl<T: FromJson> From<Value> for Field<T> {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Null,
            value => T::from_json(value).map_or_else(Self::Bad, Self::Set),
        }
    }
}

impl<T> From<Option<T>> for Field<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Self::Set)
    }
}

impl<T> Field<T> {
    /// The value, if one of the right type was sent.
    pub fn given(&self) -> Option<&T> {
        if let Self::Set(value) = self { Some(value) } else { None }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn and_then<U>(self, convert: impl FnOnce(T) -> Result<U, Invalid>) -> Field<U> {
        match self {
            Self::Absent => Field::Absent,
            Self::Null => Field::Null,
            Self::Set(value) => convert(value).map_or_else(Field::Bad, Field::Set),
            Self::Bad(invalid) => Field::Bad(invalid),
        }
    }
}

impl<'de, T: FromJson> Deserialize<'de> for Field<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Value::deserialize(from).map(Self::from)
    }
}

/// The keys of a request that it has no field for.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Unknown(BTreeMap<String, IgnoredAny>);

/// The mistakes found in one request so far.
#[derive(Debug, Default)]
pub struct Problems(Vec<FieldError>);

impl Problems {
    /// Starts with the request's unknown keys.
    pub fn new(unknown: &Unknown) -> Self {
        let mut problems = Self::default();
        problems.add_unknown(unknown);
        problems
    }

    pub fn add_unknown(&mut self, unknown: &Unknown) {
        for key in unknown.0.keys() {
            self.add(key, Invalid::unknown_field());
        }
    }

    pub fn add(&mut self, name: &str, invalid: Invalid) {
        if self.0.len() < MAX_REPORTED {
            self.0.push(FieldError::new(name, invalid));
        }
    }

    /// Takes over the problems of the object at `path`.
    pub fn nest(&mut self, path: &str, inner: Self) {
        for FieldError { field, code, message } in inner.0 {
            self.add(&format!("{path}.{field}"), Invalid { code, message });
        }
    }

    pub fn check<T>(&mut self, name: &str, checked: Result<T, Invalid>) -> Option<T> {
        checked.map_err(|invalid| self.add(name, invalid)).ok()
    }

    pub fn optional<T, U>(
        &mut self,
        name: &str,
        field: Field<T>,
        rule: impl FnOnce(T) -> Result<U, Invalid>,
    ) -> Option<U> {
        match field {
            Field::Absent | Field::Null => None,
            Field::Set(value) => self.check(name, rule(value)),
            Field::Bad(invalid) => self.check(name, Err(invalid)),
        }
    }

    pub fn required<T, U>(
        &mut self,
        name: &str,
        field: Field<T>,
        rule: impl FnOnce(T) -> Result<U, Invalid>,
    ) -> Option<U> {
        if matches!(field, Field::Absent | Field::Null) {
            self.add(name, Invalid::required());
        }
        self.optional(name, field, rule)
    }

    /// The value after a merge patch. Only a change is checked, so a value from before a rule existed
    /// blocks no other edit.
    pub fn merge<T: Clone + PartialEq>(
        &mut self,
        name: &str,
        field: Field<T>,
        old: &Option<T>,
        rule: impl FnOnce(T) -> Result<T, Invalid>,
    ) -> Option<T> {
        match field {
            Field::Absent => old.clone(),
            Field::Set(same) if old.as_ref() == Some(&same) => Some(same),
            changed => self.optional(name, changed, rule),
        }
    }

    /// The new value, if any, of something that a merge patch cannot clear.
    pub fn replacement<T, U>(
        &mut self,
        name: &str,
        field: Field<T>,
        rule: impl FnOnce(T) -> Result<U, Invalid>,
    ) -> Option<U> {
        if let Field::Null = field {
            self.add(name, Invalid::new("required", "cannot be cleared"));
        }
        self.optional(name, field, rule)
    }

    /// `None` if the patch leaves it alone, and `Some(None)` if it clears it.
    pub fn clearable<T, U>(
        &mut self,
        name: &str,
        field: Field<T>,
        rule: impl FnOnce(T) -> Result<U, Invalid>,
    ) -> Option<Option<U>> {
        (!field.is_absent()).then(|| self.optional(name, field, rule))
    }

    pub fn finish(self) -> crate::Result<()> {
        self.finish_with(|| Some(()))
    }

    /// Builds the checked value from the collected fields, which are all `Some` if nothing was refused.
    pub fn finish_with<T>(self, build: impl FnOnce() -> Option<T>) -> crate::Result<T> {
        if !self.0.is_empty() {
            return Err(Error::Invalid(self.0));
        }
        build().ok_or_else(|| Error::internal("a field was missing, yet no problem was recorded"))
    }
}

/// The rule for a whole number with bounds.
pub fn within(range: RangeInclusive<i64>) -> impl FnOnce(i64) -> Result<i64, Invalid> {
    move |number| {
        range.contains(&number).then_some(number).ok_or_else(|| {
            let (least, most) = range.into_inner();
            Invalid::new(
                "out_of_range",
                if least == most {
                    format!("must be {most}")
                } else {
                    format!("must be from {least} to {most}")
                },
            )
        })
    }
}

/// The rule for a whole number with bounds in a query, where everything is text.
pub fn digits_within(range: RangeInclusive<i64>) -> impl FnOnce(String) -> Result<i64, Invalid> {
    move |text| text.parse().map_err(|_| Invalid::wrong_type("a whole number")).and_then(within(range))
}

/// The rule for the length of a list.
pub fn at_most<T>(most: usize) -> impl FnOnce(Vec<T>) -> Result<Vec<T>, Invalid> {
    move |items| match items.len() <= most {
        true => Ok(items),
        false => Err(Invalid::new("too_many", format!("must have at most {most} items"))),
    }
}
