//! Opening a file as a table. It is read through once first, so that a fault half-way imports nothing.

mod delimited;
mod doubts;
mod format;
mod json_lines;
mod line_ends;
mod notes;
mod stray_quotes;
mod survey;
mod text;
mod totals;
mod workbook;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::Encoding;

use self::format::Format;
use self::survey::Survey;
use self::text::TextFile;
use self::workbook::Workbook;
use super::columns::Columns;
use super::mapping::Mapping;
use super::table::{Header, Row, Rows, Table};

/// The one that splits the header into the most columns is the file's; of equals, the last.
const SEPARATORS: [u8; 4] = *b"|;\t,";
/// How many rows with text may stand above the header.
const MAX_TITLE_ROWS: usize = 20;
/// A sheet has no more.
const MAX_COLUMNS: usize = 16_384;
/// Enough to tell a file's format and find its byte-order mark.
const HEAD_BYTES: u64 = 64;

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
        "the whole file is valid UTF-8, so {encoding} would most likely garble line {line}; leave out --encoding. \
         If it really is {encoding}, save it as \"CSV UTF-8\" or .xlsx"
    )]
    AlsoUtf8 { line: u64, encoding: &'static str },
    #[error(
        "a quote that opens on line {line} is never closed, so the rows after it cannot be told apart. \
         Inside a quoted cell, write a quote twice"
    )]
    OpenQuote { line: u64 },
    #[error("it is not a regular file; it is read twice, so save it first")]
    NotAFile,
    #[error("it is empty; the first line must name the columns")]
    Empty,
    #[error("it is {0}; open it, and save it as .xlsx without a password, or as .csv")]
    OtherFormat(&'static str),
    #[error("it is a damaged workbook; open it, and save it as .xlsx again, or as .csv ({0})")]
    Workbook(#[from] calamine::XlsxError),
    #[error("it unpacks to more than {0} MB; split it, or save it as .csv")]
    TooLarge(u64),
    #[error("{0}")]
    Header(String),
}

impl From<FileError> for jishi_kernel::Error {
    fn from(error: FileError) -> Self {
        Self::Malformed(error.to_string().into())
    }
}

/// How to read a file.
pub struct Reading<'a> {
    pub path: &'a Path,
    pub encoding: Option<&'static Encoding>,
    /// Of a workbook.
    pub sheet: Option<&'a str>,
    pub mapping: &'a Mapping,
    pub columns: &'a Columns,
}

fn might_be_data(row: &Row) -> bool {
    row.filled_count() > 1
}

impl Reading<'_> {
    pub fn open(&self) -> Result<Table, FileError> {
        if !self.path.metadata()?.is_file() {
            return Err(FileError::NotAFile);
        }
        let mut head = Vec::new();
        File::open(self.path)?.take(HEAD_BYTES).read_to_end(&mut head)?;
        let text = || TextFile::new(self.path, &head, self.encoding);
        match Format::of(self.path, &head)? {
            Format::Workbook => self.open_workbook(),
            Format::Delimited => self.open_delimited(text()?),
            Format::JsonLines => {
                let text = text()?;
                let keys = json_lines::keys(text)?;
                self.table(Format::JsonLines, || json_lines::rows(text, keys.clone()))
            }
        }
    }

    fn open_delimited(&self, text: TextFile) -> Result<Table, FileError> {
        let open = |separator| Ok(Box::new(delimited::Rows::open(text, separator)?) as Rows);
        let fitness = |separator: &u8| {
            let header = self.find_header(&mut open(*separator).ok()?).ok();
            Some(header.map(|(header, _)| header.columns.len()))
        };
        let separator = SEPARATORS.into_iter().max_by_key(fitness).unwrap_or(b',');
        self.table(Format::Delimited, || open(separator))
    }

    fn open_workbook(&self) -> Result<Table, FileError> {
        let mut book = Workbook::open(self.path)?;
        let (sheet, mut warnings) = self.choose_sheet(&mut book)?;
        let spool = book.read(&sheet, &mut warnings)?;
        let mut table = self.table(Format::Workbook, || spool.rows())?;
        table.warnings.append(&mut warnings);
        Ok(table)
    }

    /// With a warning for each other sheet that may hold data.
    fn choose_sheet(&self, book: &mut Workbook) -> Result<(String, Vec<String>), FileError> {
        let sheets = book.visible_sheets();
        match (self.sheet, &sheets[..]) {
            (Some(chosen), _) if book.has_sheet(chosen) => return Ok((chosen.into(), Vec::new())),
            (Some(chosen), _) => {
                return Err(FileError::Header(format!("it has no sheet {chosen:?}, only {sheets:?}")));
            }
            (None, [only]) => return Ok((only.clone(), Vec::new())),
            (None, _) => {}
        }
        let mut fitting = Vec::new();
        let mut filled = Vec::new();
        for sheet in &sheets {
            let rows = book.first_rows(sheet, MAX_TITLE_ROWS + 1)?;
            let has_data = rows.iter().any(might_be_data);
            if self.find_header(&mut rows.into_iter().map(Ok)).is_ok() {
                fitting.push(sheet);
            } else if has_data {
                filled.push(sheet);
            }
        }
        if fitting.len() > 1 {
            return Err(FileError::Header(format!(
                "the sheets {fitting:?} all fit; choose one with --sheet"
            )));
        }
        let chosen =
            fitting.first().or(filled.first()).copied().or(sheets.first()).ok_or(FileError::Empty)?;
        let warnings =
            filled.iter().map(|other| format!("the sheet {other:?} has no header, and is not read"));
        Ok((chosen.clone(), warnings.collect()))
    }

    fn table(&self, format: Format, open: impl Fn() -> Result<Rows, FileError>) -> Result<Table, FileError> {
        let mut trial = open()?;
        let (header, mut warnings) = match self.find_header(&mut trial) {
            Ok(found) => found,
            // A wrong encoding or an open quote is the likelier cause of a header that is not found.
            Err(error @ FileError::Header(_)) => return Err(trial.find_map(Result::err).unwrap_or(error)),
            Err(error) => return Err(error),
        };
        let mut survey = Survey::new(format, &header, self.columns);
        for row in trial {
            survey.add(&row?, &header, self.columns)?;
        }
        warnings.extend(survey.warnings());
        let row_count = survey.row_count;
        let mut rows = open()?;
        self.find_header(&mut rows)?;
        let rows = Box::new(rows.map(move |row| row.map(|row| survey.judge(row))));
        Ok(Table { header, row_count, warnings, rows })
    }

    /// With a warning for each row above it that is more than a title.
    fn find_header(
        &self,
        rows: &mut impl Iterator<Item = Result<Row, FileError>>,
    ) -> Result<(Header, Vec<String>), FileError> {
        let mut warnings = Vec::new();
        let mut widest = Vec::new();
        for row in rows.take(MAX_TITLE_ROWS + 1) {
            let row = row?;
            let names = row.cells.iter().take(MAX_COLUMNS).map(str::to_owned).collect();
            let header = Header::new(names, self.columns, self.mapping);
            if self.is_header(&header) {
                return Ok((header, warnings));
            }
            if might_be_data(&row) {
                warnings.push(format!("line {} is above the header, and is not read", row.line));
            }
            if header.named_width() > widest.len() {
                widest = header.names;
            }
        }
        if widest.is_empty() {
            return Err(FileError::Empty);
        }
        Err(FileError::Header(format!(
            "the first line must name the columns, with {} among them, or a mapping must say which one that is; it has {:?}",
            self.columns.keys.join(" or "),
            &widest[..widest.len().min(20)]
        )))
    }

    fn is_header(&self, header: &Header) -> bool {
        let has_key = self.columns.keys.iter().any(|key| header.has(key));
        // A vague name such as "门店" may be a title, unless the name of another column stands beside it.
        let known_count = header.columns.iter().filter(|column| self.columns.get(column).is_some()).count();
        let is_sure = |name: &String| self.columns.is_key_name(name) || self.mapping.column(name).is_some();
        has_key && (known_count > 1 || header.names.iter().any(is_sure))
    }
}
