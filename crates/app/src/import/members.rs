//! `jishi import members`: rows in, a transaction for each thousand.

use std::collections::HashSet;

use jishi_accounts::account::{Book, DetailsPatch};
use jishi_kernel::{Clock, Error, Id, MemberId, Result};
use jishi_platform::db::{Database, Reader};
use jishi_profiles::ProfilePatch;
use serde_json::Value;

use super::batch::{IfExists, Incoming, Judge, Verdict};
use super::cells;
use super::table::{FileError, Row, Table};
use crate::{MIGRATIONS, Settings};

const ID_COLUMN: &str = "user_id";
const ROWS_PER_BATCH: usize = 1024;

/// Hears how an import is going.
pub trait Observer {
    fn refused(&mut self, line: u64, reason: &str);
    fn advanced(&mut self, tally: Tally);
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub created: u64,
    pub updated: u64,
    pub skipped: u64,
    pub refused: u64,
}

impl Tally {
    pub fn rows(&self) -> u64 {
        self.created + self.updated + self.skipped + self.refused
    }
}

pub struct MemberImport {
    table: Table,
    if_exists: IfExists,
    seen: HashSet<MemberId>,
}

impl MemberImport {
    pub fn new(table: Table, if_exists: IfExists) -> Result<Self, FileError> {
        let columns = &table.columns;
        if !columns.iter().any(|name| name == ID_COLUMN) {
            return Err(FileError::Header(format!(
                "the first line must name the columns, with {ID_COLUMN} among them; it has {:?}",
                &columns[..columns.len().min(20)]
            )));
        }
        let mut named = HashSet::new();
        if let Some(name) = columns.iter().find(|name| is_used(name) && !named.insert(*name)) {
            return Err(FileError::Header(format!("the column {name} occurs twice; remove one")));
        }
        Ok(Self { table, if_exists, seen: HashSet::new() })
    }

    pub fn row_count(&self) -> u64 {
        self.table.row_count
    }

    /// Each with its number, counted from 1.
    pub fn unused_columns(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.table.columns.iter().map(String::as_str)).filter(|(_, name)| !is_used(name))
    }

    pub async fn run(self, settings: Settings, observer: &mut impl Observer) -> Result<Tally> {
        let judge = self.judge(&settings);
        settings
            .with_platform(async |platform| {
                self.in_batches(async |batch| judge.store(platform, batch).await, observer).await
            })
            .await
    }

    /// Reports what [`Self::run`] would, and neither creates nor changes a database.
    pub async fn dry_run(self, settings: Settings, observer: &mut impl Observer) -> Result<Tally> {
        let db = Database::open_existing(&settings.platform.database, MIGRATIONS).await?;
        // One book for all batches stands in for the phones that a real run would have stored.
        let (judge, mut book) = (self.judge(&settings), Book::default());
        let preview = async |batch: &[Incoming]| {
            Ok(judge.judge(&mut Reader::Peeking(db.as_ref()), &mut book, batch).await?.0)
        };
        self.in_batches(preview, observer).await
    }

    fn judge<'a>(&self, settings: &'a Settings) -> Judge<'a> {
        Judge { rules: &settings.profile_rules, clock: Clock::default(), if_exists: self.if_exists }
    }

    async fn in_batches(
        mut self,
        mut judge: impl AsyncFnMut(&[Incoming]) -> Result<Vec<Verdict>>,
        observer: &mut impl Observer,
    ) -> Result<Tally> {
        let mut tally = Tally::default();
        loop {
            let rows: Result<Vec<Row>, _> = self.table.by_ref().take(ROWS_PER_BATCH).collect();
            let rows = rows.map_err(|error| Error::Malformed(error.to_string()))?;
            if rows.is_empty() {
                return Ok(tally);
            }
            let mut batch = Vec::with_capacity(rows.len());
            let faults: Vec<_> =
                rows.iter().map(|row| self.read(row).map(|member| batch.push(member)).err()).collect();
            let mut verdicts = judge(&batch).await?.into_iter();
            for (row, fault) in rows.iter().zip(faults) {
                match fault
                    .map(|reason| Verdict::Refused(Error::Malformed(reason)))
                    .or_else(|| verdicts.next())
                {
                    Some(Verdict::Created) => tally.created += 1,
                    Some(Verdict::Updated) => tally.updated += 1,
                    Some(Verdict::Skipped) => tally.skipped += 1,
                    Some(Verdict::Refused(reason)) => {
                        tally.refused += 1;
                        observer.refused(row.line, &reason.to_string());
                    }
                    None => return Err(Error::internal("a row got no verdict")),
                }
            }
            observer.advanced(tally);
        }
    }

    fn read(&mut self, Row { cells, .. }: &Row) -> Result<Incoming, String> {
        let columns = &self.table.columns;
        if cells.len() < columns.len() || cells.iter().skip(columns.len()).any(|cell| !cell.is_empty()) {
            return Err(format!(
                "has {} cells, but the header has {}; a cell that holds the separator needs quotes",
                cells.len(),
                columns.len()
            ));
        }
        // An empty cell says nothing, so an update keeps what is stored.
        let filled = || columns.iter().map(String::as_str).zip(cells).filter(|(_, cell)| !cell.is_empty());
        let id = member_id(filled().find(|(name, _)| *name == ID_COLUMN).map(|(_, cell)| cell))?;
        if !self.seen.insert(id) {
            return Err(format!("{ID_COLUMN}: {id} is also on an earlier line"));
        }
        let patch = |fields: &[&str]| -> Value {
            let cells = filled().filter(|(name, _)| fields.contains(name));
            cells.map(|(name, cell)| (name, as_the_api_takes_it(name, cell))).collect()
        };
        let unreadable = |error: serde_json::Error| error.to_string();
        Ok(Incoming {
            id,
            profile: serde_json::from_value(patch(&ProfilePatch::FIELDS)).map_err(unreadable)?,
            details: serde_json::from_value(patch(&DetailsPatch::FIELDS)).map_err(unreadable)?,
        })
    }
}

fn is_used(column: &str) -> bool {
    column == ID_COLUMN || ProfilePatch::FIELDS.contains(&column) || DetailsPatch::FIELDS.contains(&column)
}

fn as_the_api_takes_it(column: &str, cell: &str) -> String {
    match column {
        "birthday" => cells::date(cell).unwrap_or_else(|| cell.to_owned()),
        "province" | "city" | "phone" => cells::whole_number(cell).to_owned(),
        "gender" => cell.to_ascii_lowercase(),
        "country" => cell.to_ascii_uppercase(),
        _ => cell.to_owned(),
    }
}

fn member_id(cell: Option<&str>) -> Result<MemberId, String> {
    let cell = cell.ok_or_else(|| format!("{ID_COLUMN}: is required"))?;
    MemberId::parse(cells::whole_number(cell)).ok_or_else(|| match cells::was_rounded(cell) {
        true => format!(
            "{ID_COLUMN}: {cell} was rounded by a spreadsheet; export it again with that column as text"
        ),
        false => format!("{ID_COLUMN}: {cell:?} is not a whole number from 1 to {}", i64::MAX),
    })
}
