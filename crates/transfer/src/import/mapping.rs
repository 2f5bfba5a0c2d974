//! Another system's names for columns and values, as a mapping file gives them.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use super::cells;
use super::column::plain;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    Dmy,
    Mdy,
}

/// See docs/import.md.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mapping {
    pub(super) columns: BTreeMap<String, String>,
    ignore: Vec<String>,
    /// By Jishi's name for the column.
    pub(super) values: BTreeMap<String, HashMap<String, String>>,
    /// What stands for "no value" in any column.
    empty: Vec<String>,
    pub(super) date_order: Option<DateOrder>,
}

impl Mapping {
    pub fn parse(toml: &str) -> Result<Self, toml::de::Error> {
        toml::from_str(toml)
    }

    /// Jishi's name for one of their columns.
    pub(super) fn column(&self, name: &str) -> Option<&str> {
        self.columns.iter().find(|(theirs, _)| plain(theirs) == plain(name)).map(|(_, ours)| ours.as_str())
    }

    pub(super) fn ignores(&self, name: &str) -> bool {
        self.ignore.iter().any(|ignored| plain(ignored) == plain(name))
    }

    /// Empty for no value.
    pub(super) fn value<'a>(&'a self, column: &str, cell: &'a str) -> &'a str {
        let mapped = self
            .values
            .get(column)
            .and_then(|values| values.get(cell).or_else(|| values.get(cells::whole_number(cell))));
        mapped.map_or(if self.empty.iter().any(|empty| empty == cell) { "" } else { cell }, String::as_str)
    }
}
