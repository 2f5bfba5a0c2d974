//! A statement and its values as each driver takes them.

use std::sync::Arc;

use jishi_kernel::Timestamp;
use sqlx::mysql::MySqlArguments;
use sqlx::query::Query;
use sqlx::sqlite::SqliteArguments;
use sqlx::{
    AssertSqlSafe, Connection, Encode, Execute, Executor, MySql, MySqlConnection, SqlSafeStr, SqlStr, Sqlite,
    Type,
};

use super::failure::mysql_number;
use super::literal::inline_values;
use super::sql::Sql;
use super::value::{Value, utc_date_time};

const TOO_MANY_PREPARED_STATEMENTS: u16 = 1461;

pub(super) fn for_sqlite(sql: &Sql) -> Query<'static, Sqlite, SqliteArguments> {
    bind(sqlx::query(AssertSqlSafe(sql.text.to_string())), &sql.values, |time| Some(time.as_millis()))
}

/// MySQL limits the prepared statements of all its clients together, and four busy instances can reach the default.
/// Then this connection gives up those that it holds, and sends this one with literals.
pub(super) async fn for_mysql(
    connection: &mut MySqlConnection,
    sql: &Sql,
) -> sqlx::Result<(SqlStr, Option<MySqlArguments>)> {
    let text = AssertSqlSafe(Arc::<str>::from(sql.text_for_mysql())).into_sql_str();
    match connection.prepare(text.clone()).await {
        Ok(_) => {
            let mut query = bind(sqlx::query::<MySql>(text.clone()), &sql.values, utc_date_time);
            Ok((text, query.take_arguments().map_err(sqlx::Error::Encode)?))
        }
        Err(error) if mysql_number(&error) == Some(TOO_MANY_PREPARED_STATEMENTS) => {
            connection.clear_cached_statements().await?;
            Ok((AssertSqlSafe(inline_values(text.as_str(), &sql.values)).into_sql_str(), None))
        }
        Err(error) => Err(error),
    }
}

fn bind<D: sqlx::Database, T>(
    query: Query<'static, D, D::Arguments>,
    values: &[Value],
    native_time: impl Fn(Timestamp) -> Option<T>,
) -> Query<'static, D, D::Arguments>
where
    for<'a> Option<i64>: Encode<'a, D> + Type<D>,
    for<'a> Option<&'a str>: Encode<'a, D> + Type<D>,
    for<'a> Option<&'a [u8]>: Encode<'a, D> + Type<D>,
    for<'a> Option<T>: Encode<'a, D> + Type<D>,
{
    values.iter().fold(query, |query, value| match value {
        Value::Integer(integer) => query.bind(*integer),
        Value::Text(text) => query.bind(text.as_deref()),
        Value::Bytes(bytes) => query.bind(bytes.as_deref()),
        Value::Time(time) => query.bind(time.and_then(&native_time)),
    })
}
