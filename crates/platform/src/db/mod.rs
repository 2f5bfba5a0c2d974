//! SQLite and MySQL behind one set of calls, so that each query is written once.

mod breaker;
mod bulk_insert;
mod bulk_update;
mod connection;
mod database;
mod failure;
mod files;
mod health;
mod keep_alive;
mod literal;
mod location;
mod migrate;
mod open;
mod page_cache;
mod reader;
mod requirements;
mod row;
mod settings;
mod shared_lock;
mod spider;
mod sql;
mod statement;
mod table;
mod transaction;
mod value;
mod wal;

/// Stores an enum as the numbers of its variants.
pub use jishi_macros::Column;
/// Like [`Table`](macro@Table), for the columns of a query or a part of a row.
pub use jishi_macros::Columns;
/// Makes a struct a table's row, and declares a [`ColumnName`] for each field, such as `ShopRow::NAME`.
///
/// ```ignore
/// #[derive(Table)]
/// #[table("sales_shop")]
/// struct ShopRow {
///     id: ShopId,
///     #[column(json, name = "images_json")]
///     images: Vec<String>,
/// }
/// ```
///
/// | `#[column(…)]` | meaning |
/// | --- | --- |
/// | `name = "…"` | The column's name, if it is not the field's |
/// | `key` | Part of the primary key, if that is not `id` |
/// | `json` | Stored as JSON text |
/// | `flatten` | Its type derives `Columns` |
/// | `skip` | Not stored. It is read as its default |
pub use jishi_macros::Table;

pub use self::database::Database;
pub use self::failure::retrying;
pub use self::location::Location;
pub use self::migrate::Migration;
pub use self::reader::Reader;
pub use self::row::{Column, FromRow, Index, Row};
pub use self::settings::{DatabaseSettings, PoolSettings};
pub use self::sql::Sql;
pub use self::table::{ColumnName, Columns, Table};
pub use self::transaction::Transaction;
pub use self::value::Value;
