//! A sheet's rows in a temporary file, so that they are neither parsed twice nor held in memory.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, BufWriter, Write};

use tempfile::NamedTempFile;

use crate::import::FileError;
use crate::import::stored::Stored;
use crate::import::table::{Fault, Row, Rows};

/// A small workbook can repeat one long text in millions of cells.
const MAX_BYTES: u64 = 2 << 30;

/// One line of the file, as JSON.
type Spooled = (u64, Vec<String>, BTreeMap<usize, Stored>, Option<Fault>);

pub struct SpoolWriter {
    file: BufWriter<NamedTempFile>,
    bytes: u64,
}

impl SpoolWriter {
    pub fn create() -> io::Result<Self> {
        Ok(Self { file: BufWriter::new(NamedTempFile::new()?), bytes: 0 })
    }

    pub fn add(&mut self, row: &Row) -> Result<(), FileError> {
        let cells: Vec<_> = row.cells.iter().collect();
        let mut line =
            serde_json::to_vec(&(row.line, cells, &row.stored, &row.fault)).map_err(io::Error::from)?;
        line.push(b'\n');
        self.bytes += line.len() as u64;
        if self.bytes > MAX_BYTES {
            return Err(FileError::TooLarge { max_mb: MAX_BYTES >> 20 });
        }
        Ok(self.file.write_all(&line)?)
    }

    pub fn finish(self) -> Result<Spool, FileError> {
        Ok(Spool(self.file.into_inner().map_err(io::IntoInnerError::into_error)?))
    }
}

/// The file's name goes with this; rows that are being read stay readable.
pub struct Spool(NamedTempFile);

impl Spool {
    pub fn rows(&self) -> Result<Rows, FileError> {
        let row = |text: io::Result<String>| -> Result<Row, FileError> {
            let (line, cells, stored, fault): Spooled =
                serde_json::from_str(&text?).map_err(io::Error::from)?;
            Ok(Row { line, cells: cells.into(), stored, fault })
        };
        Ok(Box::new(BufReader::new(self.0.reopen()?).lines().map(row)))
    }
}
