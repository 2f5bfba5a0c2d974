use jishi_kernel::{Actor, Result};
use jishi_profiles::ProfileContext;

use super::source::{Fetched, Source};
use crate::import::member_row::MemberReader;
use crate::import::members::Destination;
use crate::import::rows::{self, IfExists, RecordReader, RowOutcome};
use crate::import::{Observer, Row};

/// A table, and where its rows go.
pub struct TableImport<'a> {
    pub source: Source,
    pub reader: MemberReader<'a>,
    pub destination: Destination<'a>,
}

impl<'a> TableImport<'a> {
    pub fn new(
        mut source: Source,
        context: &'a ProfileContext,
        destination: Destination<'a>,
        observer: &mut impl Observer,
    ) -> Result<Self> {
        let mut reader = MemberReader::new(context, &mut source.header, observer)?;
        source.drop_unused_columns();
        reader.mirrored.clone_from(&source.header.columns);
        Ok(Self { source, reader, destination })
    }

    pub async fn take(&mut self, fetched: &[Fetched], if_exists: IfExists) -> Result<Vec<(Row, RowOutcome)>> {
        let rows: Vec<_> = fetched.iter().map(|fetched| fetched.row.clone()).collect();
        let read = |row: &Row| self.reader.read(&self.source.header.filled(row)?);
        let judge = async |batch: &[_]| self.destination.take(&Actor::COMMAND_LINE, batch, if_exists).await;
        let outcomes = rows::check_rows(&rows, read, judge).await?;
        Ok(rows.into_iter().zip(outcomes).collect())
    }
}
