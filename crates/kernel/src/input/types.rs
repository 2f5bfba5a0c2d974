//! Field types with limits. Each has its check beside its schema, so the two cannot differ.

use std::marker::PhantomData;

use serde_json::{Value, json};

use super::field::FieldType;
use super::json::FromJson;
use super::rules::{at_most, within};
use super::schema::{Components, HasSchema};
use crate::invalid::Invalid;
use crate::{errors, text};

/// Declares a field type from its plain value, its check and its schema.
///
/// ```ignore
/// field_type! {
///     /// A mainland mobile number.
///     pub struct Mobile: String, check = check_mobile, schema = json!({"type": "string", "pattern": "^1[0-9]{10}$"})
/// }
/// ```
///
/// Add `read = …` before `check` if the value is not read as its own `FromJson` would.
#[macro_export]
macro_rules! field_type {
    (
        $(#[$doc:meta])*
        $visibility:vis struct $name:ident $(<$(const $limit:ident: $limit_type:ty),+>)?: $value:ty,
        $(read = $read:expr,)?
        check = $check:expr,
        schema = $schema:expr $(,)?
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        $visibility struct $name $(<$(const $limit: $limit_type),+>)?;

        impl $(<$(const $limit: $limit_type),+>)? $crate::input::FieldType for $name $(<$($limit),+>)? {
            type Value = $value;

            fn read(json: serde_json::Value) -> std::result::Result<$value, $crate::input::Invalid> {
                $crate::field_type!(@read $($read)?)(json)
            }

            fn check(value: $value) -> std::result::Result<$value, $crate::input::Invalid> {
                let check: fn($value) -> std::result::Result<$value, $crate::input::Invalid> = $check;
                check(value)
            }
        }

        impl $(<$(const $limit: $limit_type),+>)? $crate::input::HasSchema for $name $(<$($limit),+>)? {
            fn json_schema(_: &mut $crate::input::Components) -> serde_json::Value {
                $schema
            }
        }
    };

    (@read) => { $crate::input::FromJson::from_json };
    (@read $read:expr) => { $read };
}

field_type! {
    /// A name or a title: one line, with something visible in it.
    pub struct Line<const MAX_CHARS: usize>: String,
    check = |value| text::line(MAX_CHARS)(value),
    schema = json!({"type": "string", "minLength": 1, "maxLength": MAX_CHARS}),
}

field_type! {
    /// Free text, which may be empty or span lines.
    pub struct Text<const MAX_CHARS: usize>: String,
    check = |value| text::paragraph(MAX_CHARS)(value),
    schema = json!({"type": "string", "maxLength": MAX_CHARS}),
}

field_type! {
    /// An http or https URL.
    pub struct WebUrl: String,
    check = |value| text::web_url(&value).map(String::from),
    schema = json!({"type": "string", "maxLength": text::MAX_URL_BYTES}),
}

field_type! {
    pub struct Int<const MIN: i64, const MAX: i64>: i64,
    check = |value| within(MIN..=MAX)(value),
    schema = json!({"type": "integer", "format": "int64", "minimum": MIN, "maximum": MAX}),
}

field_type! {
    /// An [`Int`] in a query, where everything is text.
    pub struct Digits<const MIN: i64, const MAX: i64>: i64,
    read = read_digits,
    check = Int::<MIN, MAX>::check,
    schema = Int::<MIN, MAX>::json_schema(&mut Components::new()),
}

field_type! {
    /// `true` or `false` in a query.
    pub struct Flag: bool,
    read = read_flag,
    check = Ok,
    schema = json!({"type": "boolean"}),
}

fn read_digits(json: Value) -> Result<i64, Invalid> {
    String::from_json(json)?.parse().map_err(|_| errors::not_a_whole_number())
}

fn read_flag(json: Value) -> Result<bool, Invalid> {
    String::from_json(json)?.parse().map_err(|_| errors::not_a_boolean())
}

#[derive(Clone, Debug)]
pub struct List<T, const MAX_ITEMS: usize>(PhantomData<T>);

impl<T: FieldType, const MAX_ITEMS: usize> FieldType for List<T, MAX_ITEMS> {
    type Value = Vec<T::Value>;

    fn read(json: Value) -> Result<Self::Value, Invalid> {
        match json {
            Value::Array(items) => items.into_iter().map(T::read).collect(),
            _ => Err(errors::not_a_list()),
        }
    }

    fn check(items: Self::Value) -> Result<Self::Value, Invalid> {
        at_most(MAX_ITEMS)(items)?.into_iter().map(T::check).collect()
    }
}

impl<T: HasSchema, const MAX_ITEMS: usize> HasSchema for List<T, MAX_ITEMS> {
    fn json_schema(components: &mut Components) -> Value {
        json!({"type": "array", "items": T::json_schema(components), "maxItems": MAX_ITEMS})
    }
}
