//! Values as a backup holds them: times as milliseconds, dates as text, and bytes in base64.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::civil::Date;
use jishi_kernel::{Result, Timestamp};
use jishi_platform::db::{Row, Value};
use jishi_platform::schema::Column;
use serde_json::{Value as Json, json};

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Integer,
    /// Also `VARBINARY`, which we use only for text that must compare by bytes.
    Text,
    Time,
    Date,
    Bytes,
}

impl Kind {
    pub fn of(column: &Column) -> Self {
        match column.base_type() {
            "integer" | "bigint" | "int" | "smallint" | "tinyint" => Self::Integer,
            "datetime" => Self::Time,
            "date" => Self::Date,
            base if base.ends_with("blob") => Self::Bytes,
            _ => Self::Text,
        }
    }

    pub fn read(self, row: &Row, index: usize) -> Result<Json> {
        Ok(match self {
            Self::Integer => json!(row.optional::<i64>(index)?),
            Self::Text => json!(row.optional::<String>(index)?),
            Self::Time => json!(row.optional(index)?.map(Timestamp::as_millis)),
            Self::Date => json!(row.optional::<Date>(index)?),
            Self::Bytes => json!(row.optional::<Vec<u8>>(index)?.map(|bytes| STANDARD.encode(bytes))),
        })
    }

    /// `None` for a cell of another kind.
    pub fn value(self, cell: Json) -> Option<Value> {
        Some(match (self, cell) {
            (Self::Integer, Json::Null) => Value::Integer(None),
            (Self::Integer, cell) => cell.as_i64()?.into(),
            (Self::Text | Self::Date, Json::Null) => Value::Text(None),
            (Self::Text | Self::Date, Json::String(text)) => text.into(),
            (Self::Time, Json::Null) => Value::Time(None),
            (Self::Time, cell) => Timestamp::from_millis(cell.as_i64()?).into(),
            (Self::Bytes, Json::Null) => Value::Bytes(None),
            (Self::Bytes, Json::String(text)) => STANDARD.decode(text).ok()?.into(),
            _ => return None,
        })
    }
}
