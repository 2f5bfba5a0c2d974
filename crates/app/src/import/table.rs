//! A CSV file as a header and numbered rows, read as a stream.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use csv::StringRecord;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use jishi_kernel::text;

use super::Observer;
use super::line_ends::LfLineEnds;

/// The one that splits the header into the most columns is the file's; of equals, the last.
const SEPARATORS: [u8; 3] = *b";\t,";

/// A fault of the whole file, as opposed to one row.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error(
        "line {line} is not UTF-8. Chinese Excel saves CSV as GBK: add --encoding gbk (or the file's own \
         encoding), or save it as \"CSV UTF-8\""
    )]
    NotUtf8 { line: u64 },
    #[error(
        "line {line} is not {encoding}; name the file's own encoding with --encoding, or leave it out for UTF-8"
    )]
    WrongEncoding { line: u64, encoding: &'static str },
    #[error(
        "a quote that opens on line {line} is never closed, so the rows after it cannot be told apart. \
         Inside a quoted cell, write a quote twice"
    )]
    OpenQuote { line: u64 },
    #[error("it is not a regular file; it is read twice, so save it first")]
    NotAFile,
    #[error("it is empty; the first line must name the columns")]
    Empty,
    #[error("{0}")]
    Header(String),
}

pub struct Row {
    /// Where it starts, counted from 1 as an editor does.
    pub line: u64,
    pub cells: StringRecord,
}

pub struct Table {
    /// Trimmed, and in lower case.
    pub columns: Vec<String>,
    pub row_count: u64,
    rows: Rows,
}

impl Table {
    /// Reads the whole file once to check it. Some GBK text is also valid UTF-8, so finding a wrong encoding
    /// half-way would be too late for the rows before.
    pub fn open(path: &Path, encoding: Option<&'static Encoding>) -> Result<Self, FileError> {
        if !path.metadata()?.is_file() {
            return Err(FileError::NotAFile);
        }
        let open = |separator| Rows::open(path, encoding, separator);
        let width = |separator: &u8| Some(open(*separator).ok()?.next()?.ok()?.cells.len());
        let separator = SEPARATORS.into_iter().max_by_key(width).unwrap_or(b',');
        let lines_with_text = open(separator)?.try_fold(0_u64, |count, row| row.map(|_| count + 1))?;
        let mut rows = open(separator)?;
        let header = rows.next().ok_or(FileError::Empty)??;
        let columns = header.cells.iter().map(str::to_lowercase).collect();
        Ok(Self { columns, row_count: lines_with_text.saturating_sub(1), rows })
    }

    pub(super) fn require_columns(&self, names: &[&str]) -> Result<(), FileError> {
        match names.iter().find(|name| !self.columns.iter().any(|column| column == *name)) {
            None => Ok(()),
            Some(name) => Err(FileError::Header(format!(
                "the first line must name the columns, with {name} among them; it has {:?}",
                &self.columns[..self.columns.len().min(20)]
            ))),
        }
    }

    /// Reports the columns that are not used, and refuses a used one that occurs twice.
    pub(super) fn review_columns(
        &self,
        is_used: impl Fn(&str) -> bool,
        observer: &mut impl Observer,
    ) -> Result<(), FileError> {
        for (index, name) in self.columns.iter().enumerate() {
            if !is_used(name) {
                observer.unused_column(index + 1, name);
            } else if self.columns[..index].contains(name) {
                return Err(FileError::Header(format!("the column {name} occurs twice; remove one")));
            }
        }
        Ok(())
    }

    /// The cells that are not empty, by column; or why the row does not fit the header.
    pub(super) fn filled<'a>(
        &'a self,
        Row { cells, .. }: &'a Row,
    ) -> Result<BTreeMap<&'a str, &'a str>, String> {
        if cells.len() < self.columns.len()
            || cells.iter().skip(self.columns.len()).any(|cell| !cell.is_empty())
        {
            return Err(format!(
                "has {} cells, but the header has {}; a cell that holds the separator needs quotes",
                cells.len(),
                self.columns.len()
            ));
        }
        // Pasting from a web page or an address book brings marks that no one can see in a spreadsheet.
        let cells = cells
            .iter()
            .map(|cell| cell.trim_matches(|c: char| c.is_whitespace() || text::is_direction_mark(c)));
        Ok(self.columns.iter().map(String::as_str).zip(cells).filter(|(_, cell)| !cell.is_empty()).collect())
    }
}

impl From<FileError> for jishi_kernel::Error {
    fn from(error: FileError) -> Self {
        Self::Malformed(error.to_string())
    }
}

impl Iterator for Table {
    type Item = Result<Row, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.rows.next()
    }
}

/// Follows the file as a line of its own. The CSV reader forgives an open quote; this line is then swallowed
/// by the cell, which gives it away.
const END_MARK: &str = "\u{4}end of file\u{4}";

struct Rows {
    reader: csv::Reader<Box<dyn Read + Send>>,
    /// Set if the text is transcoded, which replaces what it cannot read with U+FFFD.
    encoding: Option<&'static Encoding>,
}

impl Rows {
    fn open(path: &Path, encoding: Option<&'static Encoding>, separator: u8) -> io::Result<Self> {
        let encoding = encoding.filter(|encoding| *encoding != encoding_rs::UTF_8);
        let text = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(File::open(path)?);
        let text = LfLineEnds::new(text).chain(io::Cursor::new(format!("\n{END_MARK}\n")));
        let reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(Box::new(text) as Box<_>);
        Ok(Self { reader, encoding })
    }

    fn read(&mut self) -> Result<Option<Row>, FileError> {
        let mut bytes = csv::ByteRecord::new();
        while self.reader.read_byte_record(&mut bytes).map_err(io::Error::from)? {
            if bytes.as_slice() == END_MARK.as_bytes() {
                break;
            }
            // Counted back from its end: a record's own position lies before any blank lines above it.
            let breaks = bytes.as_slice().iter().filter(|byte| **byte == b'\n').count() as u64;
            let next_line = self.reader.position().line();
            if bytes.as_slice().trim_ascii_end().ends_with(END_MARK.as_bytes()) {
                return Err(FileError::OpenQuote { line: next_line - breaks });
            }
            let line = next_line - 1 - breaks;
            let mut cells = StringRecord::from_byte_record(bytes).map_err(|_| FileError::NotUtf8 { line })?;
            if let Some(encoding) =
                self.encoding.filter(|_| cells.as_slice().contains(char::REPLACEMENT_CHARACTER))
            {
                return Err(FileError::WrongEncoding { line, encoding: encoding.name() });
            }
            cells.trim();
            if !cells.as_slice().is_empty() {
                return Ok(Some(Row { line, cells }));
            }
            bytes = cells.into_byte_record();
        }
        Ok(None)
    }
}

impl Iterator for Rows {
    type Item = Result<Row, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
