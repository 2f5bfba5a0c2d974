//! Reading a plain value from JSON.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::invalid::Invalid;
use crate::{Message, errors};

/// The largest integer that JavaScript and Lua hold exactly.
pub const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

/// A value that needs no check beyond being read.
pub trait FromJson: Sized {
    fn from_json(value: Value) -> Result<Self, Invalid>;
}

impl FromJson for String {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        match value {
            Value::String(text) => Ok(text),
            _ => Err(errors::not_a_string()),
        }
    }
}

impl FromJson for bool {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        value.as_bool().ok_or_else(errors::not_a_boolean)
    }
}

impl FromJson for i64 {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        value.as_i64().ok_or_else(errors::not_a_whole_number)
    }
}

impl FromJson for Map<String, Value> {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        match value {
            Value::Object(object) => Ok(object),
            _ => Err(errors::not_an_object()),
        }
    }
}

impl<T: FromJson> FromJson for Vec<T> {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        match value {
            Value::Array(items) => items.into_iter().map(T::from_json).collect(),
            _ => Err(errors::not_a_list()),
        }
    }
}

/// A JSON object that is a request of its own, such as the `changes` of an operator's edit.
#[derive(Clone, Debug)]
pub struct Nested<T>(pub T);

impl<T: DeserializeOwned> FromJson for Nested<T> {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        serde_json::from_value(value).map(Self).map_err(|_| errors::not_an_object())
    }
}

/// Reads an enum from the name of one of its `variants`.
pub fn one_of<T: Copy + Serialize>(value: Value, variants: &[T]) -> Result<T, Invalid> {
    variants.iter().copied().find(|variant| json!(variant) == value).ok_or_else(|| {
        let names =
            Vec::from_iter(variants.iter().filter_map(|variant| json!(variant).as_str().map(String::from)));
        errors::not_a_choice(Message::alternatives(&names).with_param("choices", &names))
    })
}
