//! A backup: a ZIP file of rows and uploads, in a form that either database can be restored from.

mod cells;
mod restore;
mod write;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use jishi_kernel::{Error, Result};
use jishi_platform::db::Migration;
use serde::{Deserialize, Serialize};
use zip::ZipArchive;

use crate::errors;

/// Raise it when a release could not restore what an earlier one wrote, and keep reading the earlier forms.
const FORMAT: u32 = 1;
const MANIFEST: &str = "jishi-backup.json";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    format: u32,
    pub release: String,
    pub created_at: jiff::Timestamp,
    /// They made the tables.
    migrations: Vec<String>,
    pub tables: BTreeMap<String, TableOfRows>,
    pub uploads: u64,
}

/// `tables/NAME.jsonl` has a JSON array for each row.
#[derive(Serialize, Deserialize)]
pub struct TableOfRows {
    columns: Vec<String>,
    pub rows: u64,
}

impl Manifest {
    pub fn rows(&self) -> u64 {
        self.tables.values().map(|table| table.rows).sum()
    }
}

type Archive = ZipArchive<BufReader<File>>;

fn table_entry(name: &str) -> String {
    format!("tables/{name}.jsonl")
}

fn file_fault(path: &Path, cause: impl std::fmt::Display) -> Error {
    errors::file_fault(path.display().to_string(), cause.to_string())
}

fn open(path: &Path) -> Result<Archive> {
    let file = File::open(path).map_err(|error| file_fault(path, error))?;
    let archive = ZipArchive::new(BufReader::new(file))
        .ok()
        .filter(|archive| archive.index_for_name(MANIFEST).is_some());
    archive.ok_or_else(|| file_fault(path, "it is not a backup of Jishi, or not the whole of one"))
}

/// In order. `None` if one of `names` is of a later release.
fn migrations_named(all: &[Migration], names: &[String]) -> Option<Vec<Migration>> {
    let known =
        Vec::from_iter(all.iter().copied().filter(|known| names.iter().any(|name| name == known.name)));
    (known.len() == names.len()).then_some(known)
}
