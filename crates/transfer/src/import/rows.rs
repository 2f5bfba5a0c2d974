//! Taking in rows a batch at a time, whatever they stand for.

use std::collections::HashMap;
use std::hash::Hash;

use jishi_kernel::{Error, Id, Message, Result};

use super::table::{Fault, Filled, Header, Row, Table};
use super::{Observer, Tally, cells};
use crate::errors;

pub const ROWS_PER_BATCH: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IfExists {
    Skip,
    Update,
    /// The source is still the truth, also for balances.
    Mirror,
}

pub enum RowOutcome {
    Created,
    /// With the fields that differ, if they are known.
    Updated(Vec<String>),
    /// It exists, and is either not to be updated or already as given.
    Skipped,
    Refused(Error),
    /// It was not refused, but there is this warning about its row.
    Warned(Message, Box<RowOutcome>),
}

impl RowOutcome {
    pub fn with_warning(self, remark: Message) -> Self {
        Self::Warned(remark, Box::new(self))
    }
}

/// One outcome for each row. `judge` gives one for each that `read` could read, in order.
pub async fn check_rows<T>(
    rows: &[Row],
    mut read: impl FnMut(&Row) -> Result<T, Message>,
    judge: impl AsyncFnOnce(&[T]) -> Result<Vec<RowOutcome>>,
) -> Result<Vec<RowOutcome>> {
    let mut batch = Vec::with_capacity(rows.len());
    let fault = |row| read(row).map(|item| batch.push(item)).err();
    let faults: Vec<_> = rows.iter().map(fault).collect();
    let mut outcomes = judge(&batch).await?.into_iter();
    let outcome = |fault: Option<Message>| {
        fault.map(|reason| RowOutcome::Refused(Error::Malformed(reason))).or_else(|| outcomes.next())
    };
    faults
        .into_iter()
        .map(outcome)
        .collect::<Option<_>>()
        .ok_or_else(|| Error::internal("a row got no outcome"))
}

impl Tally {
    pub(super) fn count(
        &mut self,
        outcome: RowOutcome,
        header: &Header,
        row: &Row,
        observer: &mut impl Observer,
    ) {
        match outcome {
            RowOutcome::Created => self.created += 1,
            RowOutcome::Updated(_) => self.updated += 1,
            RowOutcome::Skipped => self.skipped += 1,
            RowOutcome::Refused(reason) => {
                self.refused += 1;
                observer.refused(header, row, &reason.message());
            }
            RowOutcome::Warned(remark, outcome) => {
                observer.warn_about(row, &remark);
                self.count(*outcome, header, row, observer);
            }
        }
    }
}

/// How the rows of a file become records.
pub trait RecordReader {
    type Record;
    type Identity: Eq + Hash;

    /// The same for two rows that mean one record. It is asked even of a row that is refused.
    fn identify(&self, filled: &Filled) -> Option<Self::Identity>;
    /// The refusal of a row whose record was on `first_line` already.
    fn repeated(identity: &Self::Identity, first_line: u64) -> Message;
    fn read(&mut self, filled: &Filled) -> Result<Self::Record, Message>;
}

pub async fn in_batches<R: RecordReader>(
    Table { header, mut rows, .. }: Table,
    reader: &mut R,
    mut judge: impl AsyncFnMut(&[R::Record]) -> Result<Vec<RowOutcome>>,
    observer: &mut impl Observer,
) -> Result<Tally> {
    let mut first_lines = HashMap::new();
    let mut read = |row: &Row| {
        let filled = header.by_column(row);
        let is_record = !matches!(row.fault, Some(Fault::NotARecord(_)));
        if let Some(identity) = reader.identify(&filled).filter(|_| is_record) {
            if let Some(line) = first_lines.get(&identity) {
                return Err(R::repeated(&identity, *line));
            }
            first_lines.insert(identity, row.line);
        }
        header.check(row, &filled)?;
        reader.read(&filled)
    };
    let mut tally = Tally::default();
    loop {
        let rows: Vec<Row> = rows.by_ref().take(ROWS_PER_BATCH).collect::<Result<_, _>>()?;
        if rows.is_empty() {
            return Ok(tally);
        }
        for (row, outcome) in rows.iter().zip(check_rows(&rows, &mut read, &mut judge).await?) {
            tally.count(outcome, &header, row, observer);
        }
        observer.advanced(tally);
    }
}

pub fn read_id<T: Id>(column: &str, cell: &str) -> Result<T, Message> {
    T::parse(cells::whole_number(&cells::number(cell))).ok_or_else(|| {
        let fault =
            if cells::was_rounded(cell) { errors::rounded(cell) } else { errors::not_an_id(cell, i64::MAX) };
        cells::in_column(column, fault)
    })
}
