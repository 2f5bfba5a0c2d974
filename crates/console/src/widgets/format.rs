//! Numbers, money, times and JSON values as plain text.

use jishi_kernel::{Cents, Timestamp};
use serde::Serialize;
use serde_json::{Value, json};

use crate::language::zone;

/// With a comma between the thousands.
pub fn grouped(number: i64) -> String {
    let digits = number.unsigned_abs().to_string();
    let groups = Vec::from_iter(digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy));
    format!("{}{}", if number < 0 { "−" } else { "" }, groups.join(","))
}

pub fn yuan(Cents(cents): Cents) -> String {
    format!("¥{}.{:02}", grouped(cents / 100), cents % 100)
}

/// `format` is that of `strftime`.
pub fn local_time(at: Timestamp, format: &str) -> String {
    zone().to_datetime(at.into()).strftime(format).to_string()
}

/// The value as the API writes it, without the quotes of a string. Null gives an empty text.
pub fn json_text(value: &impl Serialize) -> String {
    match json!(value) {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// Empty for what is not an array.
pub fn json_items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Empty for what is not an object.
pub fn json_entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
