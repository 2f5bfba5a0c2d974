//! Selecting a row's columns in a join, where their plain names are ambiguous.

use jishi_platform::db::{Columns, Sql};

/// `SELECT alias.column, …` for each column of `T`.
pub fn select_qualified<T: Columns>(alias: &'static str) -> Sql {
    let mut sql = Sql::new("SELECT");
    let mut separator = " ";
    for name in T::names() {
        sql = sql.push(separator).push(alias).push(".").push(name);
        separator = ", ";
    }
    sql
}
