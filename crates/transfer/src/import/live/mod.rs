//! Migrating from a MySQL table that is still in use: copy it, follow its changes, and verify the result.

mod copy;
mod source;
mod verify;

use jishi_kernel::{Actor, Result};
use jishi_profiles::Rulebook;

pub use self::copy::{Following, Plan, copy};
use self::source::Fetched;
pub use self::source::Source;
pub use self::verify::{Verification, verify};
use super::member_row::MemberReader;
use super::members::Destination;
use super::rows::{self, IfExists, RecordReader, Verdict};
use super::{Observer, Row};

/// A table, and where its rows go.
struct Pipe<'a> {
    source: Source,
    reader: MemberReader<'a>,
    destination: Destination<'a>,
}

impl<'a> Pipe<'a> {
    fn new(
        mut source: Source,
        rulebook: &'a Rulebook,
        destination: Destination<'a>,
        observer: &mut impl Observer,
    ) -> Result<Self> {
        let mut reader = MemberReader::new(rulebook, &mut source.header, observer)?;
        source.drop_unused_columns();
        reader.mirrored.clone_from(&source.header.columns);
        Ok(Self { source, reader, destination })
    }

    async fn take(&mut self, fetched: &[Fetched], if_exists: IfExists) -> Result<Vec<(Row, Verdict)>> {
        let rows: Vec<_> = fetched.iter().map(|fetched| fetched.row.clone()).collect();
        let read = |row: &Row| self.reader.read(&self.source.header.filled(row)?);
        let judge = async |batch: &[_]| self.destination.take(&Actor::COMMAND_LINE, batch, if_exists).await;
        let verdicts = rows::judge_rows(&rows, read, judge).await?;
        Ok(rows.into_iter().zip(verdicts).collect())
    }
}
