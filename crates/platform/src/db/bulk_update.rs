//! Stores the changes of many locked rows.
//!
//! The rows of one batch often change alike: each buyer pays the same price at the same time. One `UPDATE` for all
//! of them costs the database half as much as writing each row again.

use foldhash::HashMap;
use jishi_kernel::Result;

use super::sql::Sql;
use super::table::{Table, head};
use super::transaction::Transaction;
use super::value::Value;

/// Fewer rows are not worth a statement of their own.
const MIN_ROWS_PER_UPDATE: usize = 8;
const MAX_ROWS_PER_UPDATE: usize = 512;

#[derive(Debug, PartialEq, Eq, Hash)]
enum Change {
    Add(i64),
    Set(Value),
}

impl Change {
    fn between(old: &Value, new: &Value) -> Option<Self> {
        match (old, new) {
            _ if old == new => None,
            (Value::Integer(Some(old)), Value::Integer(Some(new)))
                if let Some(step) = new.checked_sub(*old) =>
            {
                Some(Self::Add(step))
            }
            _ => Some(Self::Set(new.clone())),
        }
    }
}

impl Transaction {
    /// Takes each row as it was read under its lock, and as it must be now. The table's only unique key must be
    /// its primary key, of one integer. After an error the transaction must not commit.
    pub async fn update_rows<T: Table>(&mut self, rows: &[(T, T)]) -> Result<()> {
        let key = T::names().iter().position(|name| T::PRIMARY_KEY == [*name]).expect("a key of one column");
        let mut groups = HashMap::<Vec<_>, Vec<Vec<Value>>>::default();
        for (old, new) in rows {
            let values = new.values();
            let columns = T::names().iter().zip(old.values()).zip(&values);
            let changes = columns.filter_map(|((name, old), new)| Some((*name, Change::between(&old, new)?)));
            groups.entry(changes.collect()).or_default().push(values);
        }
        groups.remove(&Vec::new());

        let mut others = Vec::new();
        for (changes, rows) in groups {
            if rows.len() < MIN_ROWS_PER_UPDATE {
                others.extend(rows);
                continue;
            }
            let update = self.update_with::<T>(changes).push(" WHERE ").push(T::names()[key]).push(" IN");
            for rows in rows.chunks(MAX_ROWS_PER_UPDATE) {
                let ids = rows.iter().map(|row| match row[key] {
                    Value::Integer(Some(id)) => id,
                    _ => unreachable!("the key is an integer"),
                });
                self.execute(update.clone().push_list(ids)).await?;
            }
        }
        self.write_rows(head::<T>("REPLACE INTO "), others).await
    }

    fn update_with<T: Table>(&mut self, changes: Vec<(&'static str, Change)>) -> Sql {
        // `insert_rows` says why.
        let verb = if self.connection().is_sqlite() { "UPDATE OR FAIL " } else { "UPDATE " };
        let mut update = Sql::new(verb).push(T::TABLE);
        let mut separator = " SET ";
        for (name, change) in changes {
            update = update.push(separator).push(name).push(" = ");
            update = match change {
                Change::Add(step) => update.push(name).push(" + ?").bind(step),
                Change::Set(value) => update.push("?").bind(value),
            };
            separator = ", ";
        }
        update
    }
}
