//! Taking in a file's rows a batch at a time, whatever they stand for.

use std::collections::BTreeMap;

use jishi_kernel::{Error, Id, Result};

use super::table::{Row, Table};
use super::{Observer, Tally, cells};

const ROWS_PER_BATCH: usize = 1024;

/// A row's cells by column. An empty one is left out: it says nothing, so an update keeps what is stored.
pub type Filled<'a> = BTreeMap<&'a str, &'a str>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IfExists {
    Skip,
    Update,
}

pub enum Verdict {
    Created,
    Updated,
    /// It exists, and is either not to be updated or already as given.
    Skipped,
    Refused(Error),
}

/// `judge` gives one verdict for each row that `read` could read, in order.
pub async fn in_batches<T>(
    mut table: Table,
    mut read: impl FnMut(&Filled) -> Result<T, String>,
    mut judge: impl AsyncFnMut(&[T]) -> Result<Vec<Verdict>>,
    observer: &mut impl Observer,
) -> Result<Tally> {
    let mut tally = Tally::default();
    loop {
        let rows: Vec<Row> = table.by_ref().take(ROWS_PER_BATCH).collect::<Result<_, _>>()?;
        if rows.is_empty() {
            return Ok(tally);
        }
        let mut batch = Vec::with_capacity(rows.len());
        let fault =
            |row| table.filled(row).and_then(|filled| read(&filled)).map(|item| batch.push(item)).err();
        let faults: Vec<_> = rows.iter().map(fault).collect();
        let mut verdicts = judge(&batch).await?.into_iter();
        for (row, fault) in rows.iter().zip(faults) {
            match fault.map(|reason| Verdict::Refused(Error::Malformed(reason))).or_else(|| verdicts.next()) {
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

pub fn read_id<T: Id>(column: &str, cell: &str) -> Result<T, String> {
    T::parse(cells::whole_number(cell)).ok_or_else(|| match cells::was_rounded(cell) {
        true => {
            format!("{column}: {cell} was rounded by a spreadsheet; export it again with that column as text")
        }
        false => format!("{column}: {cell:?} is not a whole number from 1 to {}", i64::MAX),
    })
}
