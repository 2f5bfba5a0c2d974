//! Statements that follow from a struct's columns.

use std::marker::PhantomData;

use jishi_kernel::Result;

use super::row::{Column, FromRow};
use super::sql::Sql;
use super::transaction::Transaction;
use super::value::Value;

pub trait Columns: FromRow {
    fn names() -> &'static [&'static str];

    /// In the order of [`Self::names`].
    fn push_values(&self, values: &mut Vec<Value>);

    fn values(&self) -> Vec<Value> {
        let mut values = Vec::with_capacity(Self::names().len());
        self.push_values(&mut values);
        values
    }

    /// `SELECT` of its columns `FROM` a table or a join.
    fn select_from(source: &'static str) -> Sql {
        Sql::new("SELECT ").push_columns(Self::names()).push(" FROM ").push(source)
    }
}

pub trait Table: Columns {
    const TABLE: &'static str;
    const PRIMARY_KEY: &'static [&'static str];

    fn select() -> Sql {
        Self::select_from(Self::TABLE)
    }

    /// `UPDATE table`, to be followed by [`Sql::set`].
    fn update() -> Sql {
        Sql::new("UPDATE ").push(Self::TABLE)
    }

    /// The `INSERT` of this row alone, for use outside a transaction.
    fn insert_sql(&self) -> Sql {
        head::<Self>("INSERT INTO ").push(" VALUES").push_tuples([self.values()])
    }

    /// Like [`Self::insert_sql`], but it overwrites the row with the same primary key.
    fn replace_sql(&self) -> Sql {
        head::<Self>("REPLACE INTO ").push(" VALUES").push_tuples([self.values()])
    }

    fn delete() -> Sql {
        Sql::new("DELETE FROM ").push(Self::TABLE)
    }
}

/// A column that holds a `T`, such as `Order::SALE_ID`. It can only be compared with a `T`.
pub struct ColumnName<T>(&'static str, PhantomData<fn() -> T>);

impl<T> ColumnName<T> {
    pub const fn new(name: &'static str) -> Self {
        Self(name, PhantomData)
    }
}

/// Conditions and assignments. The first condition starts the `WHERE`, unless the text has one already.
impl Sql {
    pub fn and_eq<T: Into<Value>>(self, column: ColumnName<T>, value: impl Into<T>) -> Self {
        self.and_compare(column, "=", value)
    }

    /// Adds nothing for `None`.
    pub fn and_eq_if_some<T: Into<Value>>(self, column: ColumnName<T>, value: Option<impl Into<T>>) -> Self {
        self.and_compare_if_some(column, "=", value)
    }

    /// With an `operator` such as `<`.
    pub fn and_compare<T: Into<Value>>(
        self,
        column: ColumnName<T>,
        operator: &'static str,
        value: impl Into<T>,
    ) -> Self {
        self.and(column.0).push(" ").push(operator).push(" ?").bind(value.into())
    }

    pub fn and_compare_if_some<T: Into<Value>>(
        self,
        column: ColumnName<T>,
        operator: &'static str,
        value: Option<impl Into<T>>,
    ) -> Self {
        match value {
            Some(value) => self.and_compare(column, operator, value),
            None => self,
        }
    }

    pub fn and_in<T: Column + Clone>(self, column: ColumnName<T>, values: &[T]) -> Self {
        self.and(column.0).push(" IN").push_list(values.iter().cloned())
    }

    /// A condition as text. Bind its parameters next.
    pub fn and(self, condition: &'static str) -> Self {
        let keyword = if self.text().contains(" WHERE ") { " AND " } else { " WHERE " };
        self.push(keyword).push(condition)
    }

    pub fn set<T: Into<Value>>(self, column: ColumnName<T>, value: impl Into<T>) -> Self {
        self.assign(column.0, value.into().into())
    }

    fn assign(self, name: &'static str, value: Value) -> Self {
        let keyword = if self.text().contains(" SET ") { ", " } else { " SET " };
        self.push(keyword).push(name).push(" = ?").bind(value)
    }

    /// Assigns the columns outside the key, and compares those in it.
    fn set_by_key(mut self, key_names: &[&str], names: &[&'static str], values: Vec<Value>) -> Self {
        let columns = names.iter().copied().zip(values);
        let (key, others): (Vec<_>, Vec<_>) = columns.partition(|(name, _)| key_names.contains(name));
        for (name, value) in others {
            self = self.assign(name, value);
        }
        for (name, value) in key {
            self = self.and(name).push(" = ?").bind(value);
        }
        self
    }

    fn push_columns(mut self, names: &[&'static str]) -> Self {
        let mut before = "";
        for name in names {
            self = self.push(before).push(name);
            before = ", ";
        }
        self
    }
}

impl Transaction {
    /// After an error some of the rows may be written, so the transaction must not commit.
    ///
    /// Without `OR FAIL`, SQLite copies each page that a statement changes, in order to undo it.
    pub async fn insert_rows<T: Table>(&mut self, rows: &[impl std::borrow::Borrow<T>]) -> Result<()> {
        let verb = if self.connection().is_sqlite() { "INSERT OR FAIL INTO " } else { "INSERT INTO " };
        self.write_rows(head::<T>(verb), values_of(rows)).await
    }

    pub async fn insert_row<T: Table>(&mut self, row: &T) -> Result<()> {
        self.write_rows(head::<T>("INSERT INTO "), vec![row.values()]).await
    }

    /// Overwrites whole rows, which must be locked, in a table whose only unique key is the primary one.
    pub async fn replace_rows<T: Table>(&mut self, rows: &[impl std::borrow::Borrow<T>]) -> Result<()> {
        self.write_rows(head::<T>("REPLACE INTO "), values_of(rows)).await
    }

    /// Sets every column of the row with its primary key. Returns whether there is one.
    pub async fn update_row<T: Table>(&mut self, row: &T) -> Result<bool> {
        let update = T::update().set_by_key(T::PRIMARY_KEY, T::names(), row.values());
        Ok(self.execute(update).await? > 0)
    }
}

pub(super) fn head<T: Table>(verb: &'static str) -> Sql {
    Sql::new(verb).push(T::TABLE).push(" (").push_columns(T::names()).push(")")
}

fn values_of<T: Table>(rows: &[impl std::borrow::Borrow<T>]) -> Vec<Vec<Value>> {
    rows.iter().map(|row| row.borrow().values()).collect()
}
