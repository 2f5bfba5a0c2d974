//! Reading a row of either database.

use jiff::civil::Date;
use jishi_kernel::{Cents, Error, Id, Result, Role, Timestamp};
use serde::de::DeserializeOwned;
use sqlx::mysql::MySqlRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{ColumnIndex, Row as _};
use strum::VariantArray;

use super::value::Value;

pub enum Row {
    Sqlite(SqliteRow),
    MySql(MySqlRow),
}

/// A column's name or position.
pub trait Index: ColumnIndex<SqliteRow> + ColumnIndex<MySqlRow> + Copy {}
impl Index for &str {}
impl Index for usize {}

impl Row {
    pub fn get<T: Column>(&self, index: impl Index) -> Result<T> {
        self.optional(index)?.ok_or_else(|| Error::Internal(format!("column {index:?} is null")))
    }

    pub fn optional<T: Column>(&self, index: impl Index) -> Result<Option<T>> {
        T::read(self, index).map_err(Error::Internal)
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Sqlite(row) => row.len(),
            Self::MySql(row) => row.len(),
        }
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.optional_json(name)?.ok_or_else(|| Error::Internal(format!("column {name} is null")))
    }

    pub fn optional_json<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let parsed = self.optional::<String>(name)?.map(|text| serde_json::from_str(&text));
        // The parser's own message could quote a member's data.
        parsed.transpose().map_err(|_| Error::Internal(format!("column {name} holds unreadable JSON")))
    }
}

/// A type that is stored in one column. It can be read from a row, and bound to a statement.
pub trait Column: Sized {
    fn read(row: &Row, index: impl Index) -> Result<Option<Self>, String>;
    fn to_value(value: Option<Self>) -> Value;
}

impl<T: Column> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        T::to_value(value)
    }
}

impl<T: Column> From<T> for Value {
    fn from(value: T) -> Self {
        T::to_value(Some(value))
    }
}

/// Implements [`Column`] for a type that is stored as an integer, from its conversions to and from one.
///
/// ```ignore
/// integer_column!(Cents, |cents| cents.0, |stored| Some(Cents(stored)));
/// ```
#[macro_export]
macro_rules! integer_column {
    ($type:ty, $to_integer:expr, $from_integer:expr) => {
        impl $crate::db::Column for $type {
            fn read(
                row: &$crate::db::Row,
                index: impl $crate::db::Index,
            ) -> std::result::Result<Option<Self>, String> {
                let from_integer: fn(i64) -> Option<Self> = $from_integer;
                let convert = |stored| {
                    from_integer(stored)
                        .ok_or_else(|| format!("column {index:?} holds the unknown code {stored}"))
                };
                <i64 as $crate::db::Column>::read(row, index)?.map(convert).transpose()
            }

            fn to_value(value: Option<Self>) -> $crate::db::Value {
                let to_integer: fn(Self) -> i64 = $to_integer;
                $crate::db::Value::Integer(value.map(to_integer))
            }
        }
    };
}

macro_rules! id_column {
    ($(#[$doc:meta])* $name:ident) => {
        integer_column!(jishi_kernel::$name, Id::get, |stored| Some(Id::new(stored)));
    };
}

jishi_kernel::for_each_id!(id_column);
integer_column!(Cents, |cents| cents.0, |stored| Some(Cents(stored)));
integer_column!(Role, |role| role as i64, |code| Role::VARIANTS
    .iter()
    .copied()
    .find(|role| *role as i64 == code));

/// Implements [`Column`] from what each driver decodes.
macro_rules! column {
    ($type:ty, $to_value:expr, sqlite: $sqlite:ty => $from_sqlite:expr, mysql: $mysql:ty => $from_mysql:expr) => {
        impl Column for $type {
            fn read(row: &Row, index: impl Index) -> Result<Option<Self>, String> {
                // Unchecked: MariaDB labels `_bin` text as BLOB, and MySQL labels some integers unsigned.
                match row {
                    Row::Sqlite(row) => convert::<$sqlite, _>(row.try_get_unchecked(index), $from_sqlite),
                    Row::MySql(row) => convert::<$mysql, _>(row.try_get_unchecked(index), $from_mysql),
                }
            }

            fn to_value(value: Option<Self>) -> Value {
                let to_value: fn(Option<Self>) -> Value = $to_value;
                to_value(value)
            }
        }
    };
}

fn convert<A, B>(
    decoded: sqlx::Result<Option<A>>,
    into: impl FnOnce(A) -> Result<B, jiff::Error>,
) -> Result<Option<B>, String> {
    decoded.map_err(|error| error.to_string())?.map(into).transpose().map_err(|error| error.to_string())
}

column!(i64, Value::Integer, sqlite: i64 => Ok, mysql: i64 => Ok);
column!(bool, |flag| Value::Integer(flag.map(i64::from)), sqlite: bool => Ok, mysql: bool => Ok);
column!(String, Value::Text, sqlite: String => Ok, mysql: String => Ok);
column!(Vec<u8>, Value::Bytes, sqlite: Vec<u8> => Ok, mysql: Vec<u8> => Ok);
column!(Date, |date| Value::Text(date.map(|date| date.to_string())),
    sqlite: String => |text| text.parse(),
    mysql: time::Date => |date| Date::new(date.year() as i16, date.month() as i8, date.day() as i8));
column!(Timestamp, Value::Time,
    sqlite: i64 => |ms| Ok(Timestamp::from_millis(ms)),
    mysql: time::OffsetDateTime => |time| Ok(Timestamp::from_millis((time.unix_timestamp_nanos() / 1_000_000) as i64)));

pub trait FromRow: Sized + Send {
    fn from_row(row: &Row) -> Result<Self>;

    /// `collect` would not know the length, and would be a dozen more functions to compile for each type.
    fn from_rows(rows: &[Row]) -> Result<Vec<Self>> {
        let mut items = Vec::with_capacity(rows.len());
        for row in rows {
            items.push(Self::from_row(row)?);
        }
        Ok(items)
    }
}

impl<A: Column + Send> FromRow for A {
    fn from_row(row: &Row) -> Result<Self> {
        row.get(0)
    }
}

impl<A: Column + Send, B: Column + Send> FromRow for (A, B) {
    fn from_row(row: &Row) -> Result<Self> {
        Ok((row.get(0)?, row.get(1)?))
    }
}

impl<A: Column + Send, B: Column + Send, C: Column + Send> FromRow for (A, B, C) {
    fn from_row(row: &Row) -> Result<Self> {
        Ok((row.get(0)?, row.get(1)?, row.get(2)?))
    }
}
