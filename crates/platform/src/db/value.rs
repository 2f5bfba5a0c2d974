//! The parameters of a statement.

use jishi_kernel::Timestamp;
use serde::Serialize;

/// A null keeps its type, or MySQL would prepare the statement anew.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Integer(Option<i64>),
    Text(Option<String>),
    Time(Option<Timestamp>),
    Bytes(Option<Vec<u8>>),
}

impl Value {
    pub fn json(value: Option<&impl Serialize>) -> Self {
        Self::Text(
            value.map(|value| serde_json::to_string(value).expect("stored JSON has only text for keys")),
        )
    }
}

/// `None` for a year that has more than four digits.
pub(super) fn utc_date_time(time: Timestamp) -> Option<time::PrimitiveDateTime> {
    let utc =
        time::OffsetDateTime::from_unix_timestamp_nanos(i128::from(time.as_millis()) * 1_000_000).ok()?;
    Some(time::PrimitiveDateTime::new(utc.date(), utc.time()))
}

impl From<Option<&str>> for Value {
    fn from(text: Option<&str>) -> Self {
        Self::Text(text.map(str::to_owned))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Some(text).into()
    }
}
