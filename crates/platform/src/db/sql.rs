//! A statement and its parameters. Its text can only be made of literals, so input never becomes SQL.

use std::borrow::Cow;

use super::value::Value;

/// For a list of so many values, MySQL estimates the rows from the table's statistics and not from the index. They
/// are out of date after a restore and in a table that grows quickly, and MySQL then reads the whole table.
const INDEX_DIVE_LIMIT: usize = 200;
// Each is a comment to the other server. ProxySQL could not track the same setting of a session.
const ALWAYS_DIVE_ON_MARIADB: &str = "/*M! SET STATEMENT eq_range_index_dive_limit = 0 FOR */ ";
const ALWAYS_DIVE_ON_MYSQL: &str = " /*+ SET_VAR(eq_range_index_dive_limit = 0) */ ";

#[derive(Clone, Debug)]
pub struct Sql {
    pub(super) text: Cow<'static, str>,
    pub(super) values: Vec<Value>,
    /// What MySQL gets after the text.
    locking: &'static str,
}

impl Sql {
    pub fn new(text: &'static str) -> Self {
        Self { text: text.into(), values: Vec::new(), locking: "" }
    }

    pub fn push(mut self, text: &'static str) -> Self {
        self.text.to_mut().push_str(text);
        self
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Appends another statement, with its parameters.
    pub fn append(mut self, other: Self) -> Self {
        self.text.to_mut().push_str(&other.text);
        self.bind_all(other.values)
    }

    /// Appends a name that was read from a database, quoted so that it can be nothing but a name.
    pub fn push_name(mut self, name: &str) -> Self {
        self.text.to_mut().push_str(&format!("`{}`", name.replace('`', "``")));
        self
    }

    /// Appends `name, name, …` in the same way.
    pub fn push_names(mut self, names: &[String]) -> Self {
        let mut before = "";
        for name in names {
            self = self.push(before).push_name(name);
            before = ", ";
        }
        self
    }

    /// Appends the letters, digits and underscores of `word`, unquoted.
    pub(crate) fn push_word(mut self, word: &str) -> Self {
        self.text
            .to_mut()
            .extend(word.chars().filter(|letter| letter.is_ascii_alphanumeric() || *letter == '_'));
        self
    }

    /// Gives the next `?` its value.
    pub fn bind(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        self
    }

    pub fn bind_all(mut self, values: impl IntoIterator<Item = Value>) -> Self {
        self.values.extend(values);
        self
    }

    /// Appends `(?, ?, …)` for an `IN`. The list is padded to a power of two, so that a few prepared
    /// statements serve every length. An empty list matches nothing.
    pub fn push_list<T>(self, items: impl IntoIterator<Item = T>) -> Self
    where
        Option<T>: Into<Value>,
    {
        self.push_padded(items.into_iter().map(|item| Some(item).into()).collect(), None::<T>.into())
    }

    fn push_padded(self, mut list: Vec<Value>, null: Value) -> Self {
        list.resize(list.len().next_power_of_two(), list.last().cloned().unwrap_or(null));
        self.push_tuple(list)
    }

    /// Appends `condition OR condition …`, for one row of values or more, padded like a list.
    pub fn push_any<const N: usize>(
        self,
        condition: &'static str,
        rows: impl IntoIterator<Item = [Value; N]>,
    ) -> Self {
        self.push_each(condition, " OR ", rows)
    }

    /// Appends `select UNION select …` in the same way, for up to 256 rows.
    pub fn push_union<const N: usize>(
        self,
        select: &'static str,
        rows: impl IntoIterator<Item = [Value; N]>,
    ) -> Self {
        self.push_each(select, " UNION ", rows)
    }

    /// Appends `condition AND condition …` in the same way.
    pub fn push_all<const N: usize>(
        self,
        condition: &'static str,
        rows: impl IntoIterator<Item = [Value; N]>,
    ) -> Self {
        self.push_each(condition, " AND ", rows)
    }

    /// Appends `part` for each row, padded like a list.
    pub(crate) fn push_each<const N: usize>(
        mut self,
        part: &'static str,
        separator: &'static str,
        rows: impl IntoIterator<Item = [Value; N]>,
    ) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        let mut before = "";
        for row in rows.iter().cycle().take(rows.len().next_power_of_two()) {
            self = self.push(before).push(part).bind_all(row.clone());
            before = separator;
        }
        self
    }

    /// Appends `(?, …), (?, …)`.
    pub(super) fn push_tuples(mut self, rows: impl IntoIterator<Item = Vec<Value>>) -> Self {
        let mut before = "";
        for row in rows {
            self = self.push(before).push_tuple(row);
            before = ",";
        }
        self
    }

    fn push_tuple(mut self, values: Vec<Value>) -> Self {
        let text = self.text.to_mut();
        let mut before = " (?";
        for value in values {
            text.push_str(before);
            self.values.push(value);
            before = ",?";
        }
        self.push(")")
    }

    /// Locks the rows read until the transaction ends. On SQLite the transaction holds every row already.
    pub fn for_update(mut self) -> Self {
        self.locking = " FOR UPDATE";
        self
    }

    pub(super) fn text_for_mysql(&self) -> String {
        match self.text.split_once(' ') {
            Some((verb @ ("SELECT" | "UPDATE" | "DELETE"), rest))
                if self.values.len() >= INDEX_DIVE_LIMIT =>
            {
                [ALWAYS_DIVE_ON_MARIADB, verb, ALWAYS_DIVE_ON_MYSQL, rest, self.locking].concat()
            }
            _ => [&*self.text, self.locking].concat(),
        }
    }
}
