//! The tables of a live database, Jishi's or any other: reading them, describing them, and judging them.

mod mysql;
mod names;
mod render;
mod rules;
mod sqlite;

use std::collections::BTreeMap;

use jishi_kernel::Result;

pub use self::render::Conventions;
pub use self::rules::{Exemption, Rule, Violation};
use crate::db::Database;

#[derive(Default)]
pub struct Schema {
    pub tables: BTreeMap<String, Table>,
    /// Procedures, functions, triggers and events, each as its kind and name.
    programs: Vec<(String, String)>,
    /// SQLite has no comments, collations, engines or narrow types.
    is_embedded: bool,
}

#[derive(Default)]
pub struct Table {
    pub columns: Vec<Column>,
    comment: String,
    engine: String,
    /// The primary key is named `PRIMARY`.
    indexes: BTreeMap<String, Index>,
    /// Such as `HASH (id MOD 4093)`, and into how many.
    partitioning: Option<(String, i64)>,
    /// Each column, and the table that it names.
    foreign_keys: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Column {
    pub name: String,
    /// In lower case, such as `varchar(64)` or `bigint unsigned`.
    full_type: String,
    is_nullable: bool,
    is_auto_increment: bool,
    default: Option<String>,
    comment: String,
    collation: Option<String>,
}

#[derive(Default)]
struct Index {
    columns: Vec<String>,
    is_unique: bool,
}

const PRIMARY: &str = "PRIMARY";

impl Schema {
    pub async fn read(db: &Database) -> Result<Self> {
        if db.is_embedded() { sqlite::read(db).await } else { mysql::read(db).await }
    }

    /// For what a catalogue says of a table that is not listed, such as a view, there is none.
    fn table(&mut self, name: String) -> Option<&mut Table> {
        self.tables.get_mut(&name)
    }
}

impl Table {
    fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    fn add_to_index(&mut self, name: String, is_unique: bool, column: Option<String>) {
        let index = self.indexes.entry(name).or_default();
        index.is_unique = is_unique;
        index.columns.push(column.unwrap_or_else(|| "(an expression)".into()));
    }

    fn primary_key(&self) -> &[String] {
        self.indexes.get(PRIMARY).map_or(&[], |index| &index.columns)
    }
}

impl Column {
    /// Without length or sign, such as `varchar`.
    pub fn base_type(&self) -> &str {
        self.full_type.split(['(', ' ']).next().unwrap_or_default()
    }
}

// SHIM: use Exemption
pub use self::Exemption as Exception;

impl Exemption {
    // SHIM: use covers
    pub fn excuses(&self, violation: &Violation) -> bool {
        self.covers(violation)
    }
}

impl Schema {
    // SHIM: use violations
    pub async fn breaches(&self, db: &Database) -> Result<Vec<Violation>> {
        self.violations(db).await
    }
}
