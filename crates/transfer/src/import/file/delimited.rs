//! CSV and its relatives, read as a stream.

use std::io::{self, Read};

use csv::StringRecord;
use encoding_rs::Encoding;

use super::FileError;
use super::stray_quotes::{self, MarkedQuotes};
use super::text::{self, TextFile};
use crate::errors;
use crate::import::table::{Fault, Row};

/// Follows the file as a line of its own. The CSV reader forgives an open quote; this line is then swallowed
/// by the cell, which gives it away.
const END_MARK: &str = "\u{4}end of file\u{4}";

pub struct Rows {
    reader: csv::Reader<Box<dyn Read + Send>>,
    encoding: &'static Encoding,
}

impl Rows {
    pub fn open(file: TextFile, separator: u8) -> io::Result<Self> {
        let text = file.open()?.chain(io::Cursor::new(format!("\n{END_MARK}\n")));
        let reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(Box::new(MarkedQuotes::new(text, separator)) as Box<_>);
        Ok(Self { reader, encoding: file.encoding })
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
            text::check(bytes.as_slice(), self.encoding, line)?;
            let mut cells = StringRecord::from_byte_record(bytes).map_err(|_| FileError::NotUtf8 { line })?;
            let mut fault = None;
            if cells.as_slice().contains(stray_quotes::MARK) {
                if cells.iter().filter_map(stray_quotes::as_typed).any(|cell| cell.contains('\n')) {
                    return Err(FileError::OpenQuote { line });
                }
                fault = cells
                    .iter()
                    .find_map(stray_quotes::as_typed)
                    .map(|_| Fault::malformed(errors::text_after_quote()));
                let restored = |cell| {
                    stray_quotes::as_typed(cell).unwrap_or_else(|| cell.replace(stray_quotes::MARK, ""))
                };
                cells = cells.iter().map(restored).collect();
            }
            cells.trim();
            if cells.as_slice().contains("=\"") {
                cells = cells.iter().map(without_text_formula).collect();
            }
            if !cells.as_slice().is_empty() {
                return Ok(Some(Row { fault, ..Row::new(line, cells) }));
            }
            bytes = cells.into_byte_record();
        }
        Ok(None)
    }
}

/// Exports write `="00123"` so that a spreadsheet shows the text as it is.
fn without_text_formula(cell: &str) -> String {
    let quoted = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    let text = quoted.filter(|text| !text.replace("\"\"", "").contains('"'));
    text.map_or_else(|| cell.to_owned(), |text| text.replace("\"\"", "\""))
}

impl Iterator for Rows {
    type Item = Result<Row, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
