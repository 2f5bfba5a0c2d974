//! Tables, columns and indexes, as a catalogue describes them.

use std::collections::BTreeMap;

#[derive(Default)]
pub struct Schema {
    pub tables: BTreeMap<String, Table>,
    /// Procedures, functions, triggers and events, each as its kind and name.
    pub(super) programs: Vec<(String, String)>,
    /// SQLite has no comments, collations, engines or narrow types.
    pub(super) is_embedded: bool,
}

#[derive(Default)]
pub struct Table {
    pub columns: Vec<Column>,
    pub(super) comment: String,
    pub(super) engine: String,
    /// The primary key is named `PRIMARY`.
    pub(super) indexes: BTreeMap<String, Index>,
    /// Such as `HASH (id MOD 4093)`, and into how many.
    pub(super) partitioning: Option<(String, i64)>,
    /// Each column, and the table that it names.
    pub(super) foreign_keys: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Column {
    pub name: String,
    /// In lower case, such as `varchar(64)` or `bigint unsigned`.
    pub(super) full_type: String,
    pub(super) is_nullable: bool,
    pub(super) is_auto_increment: bool,
    pub(super) default: Option<String>,
    pub(super) comment: String,
    pub(super) collation: Option<String>,
}

#[derive(Default)]
pub(super) struct Index {
    pub(super) columns: Vec<String>,
    pub(super) is_unique: bool,
}

pub(super) const PRIMARY: &str = "PRIMARY";

impl Schema {
    /// `None` for something that the catalogue does not list as a table, such as a view.
    pub(super) fn table(&mut self, name: String) -> Option<&mut Table> {
        self.tables.get_mut(&name)
    }
}

impl Table {
    pub(super) fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub(super) fn add_to_index(&mut self, name: String, is_unique: bool, column: Option<String>) {
        let index = self.indexes.entry(name).or_default();
        index.is_unique = is_unique;
        index.columns.push(column.unwrap_or_else(|| "(an expression)".into()));
    }

    pub(super) fn primary_key(&self) -> &[String] {
        self.indexes.get(PRIMARY).map_or(&[], |index| &index.columns)
    }
}

impl Column {
    /// Without length or sign, such as `varchar`.
    pub fn base_type(&self) -> &str {
        self.full_type.split(['(', ' ']).next().unwrap_or_default()
    }
}
