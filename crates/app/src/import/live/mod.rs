//! Migrating from a MySQL table that is still in use: copy it, follow its changes, and verify the result.

mod copy;
mod source;
mod verify;

use jishi_kernel::Actor;
use jishi_kernel::Result;
use jishi_profiles::Rulebook;

pub use self::copy::{Following, Plan, copy};
use self::source::Fetched;
pub use self::source::Source;
pub use self::verify::{Verification, verify};
use super::member_row::MemberReader;
use super::members::Destination;
use super::rows::{self, IfExists, Verdict};
use super::table::Filled;
use super::{Mapping, Observer, Row};

/// A table, and where its rows go.
struct Pipe<'a> {
    source: Source,
    reader: MemberReader<'a>,
    destination: Destination<'a>,
}

impl<'a> Pipe<'a> {
    fn new(
        mut source: Source,
        mapping: &'a Mapping,
        rulebook: &'a Rulebook,
        destination: Destination<'a>,
        observer: &mut impl Observer,
    ) -> Result<Self> {
        let mut reader = MemberReader::new(rulebook, mapping, &mut source.header, observer)?;
        source.drop_unused_columns();
        reader.mirrored.clone_from(&source.header.columns);
        Ok(Self { source, reader, destination })
    }

    async fn take(&mut self, fetched: &[Fetched], if_exists: IfExists) -> Result<Vec<(Row, Verdict)>> {
        let rows: Vec<_> = fetched.iter().map(|fetched| fetched.row.clone()).collect();
        let (read, judge) = (
            |filled: &Filled| self.reader.read(filled),
            async |batch: &[_]| self.destination.take(&Actor::COMMAND_LINE, batch, if_exists).await,
        );
        let verdicts = rows::judge_rows(&self.source.header, &rows, read, judge).await?;
        Ok(rows.into_iter().zip(verdicts).collect())
    }
}
