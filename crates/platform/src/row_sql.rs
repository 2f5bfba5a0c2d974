//! Statements that write one whole row, for use outside a transaction.

use crate::db::{Sql, Table};

pub(crate) fn insert<T: Table>(row: &T) -> Sql {
    write("INSERT INTO ", row)
}

/// For a table whose only unique key is the primary one.
pub(crate) fn replace<T: Table>(row: &T) -> Sql {
    write("REPLACE INTO ", row)
}

fn write<T: Table>(verb: &'static str, row: &T) -> Sql {
    let mut sql = Sql::new(verb).push(T::TABLE);
    for (index, name) in T::names().iter().enumerate() {
        sql = sql.push(if index == 0 { " (" } else { ", " }).push(name);
    }
    for index in 0..T::names().len() {
        sql = sql.push(if index == 0 { ") VALUES (?" } else { ", ?" });
    }
    sql.push(")").bind_all(row.values())
}
