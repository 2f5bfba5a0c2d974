//! The refused rows as a CSV file that can be mended in a spreadsheet and imported again.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use jishi_kernel::{Language, Message};

use super::refusals_format::{COLUMNS, guarded};
use super::table::{Header, Row};
use crate::export::BYTE_ORDER_MARK;

pub struct Refusals {
    writer: csv::Writer<File>,
    language: Language,
}

impl Refusals {
    /// Only its owner can read it: it holds members' details.
    pub fn create(path: &Path, header: &Header, language: Language) -> io::Result<Self> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.write(true).create(true).truncate(true).open(path)?;
        file.write_all(BYTE_ORDER_MARK.as_bytes())?;
        let mut writer =
            csv::WriterBuilder::new().flexible(true).terminator(csv::Terminator::CRLF).from_writer(file);
        let names = header.names.iter().skip(Self::own_columns(header)).map(|name| guarded(name));
        writer.write_record(COLUMNS.map(String::from).into_iter().chain(names))?;
        Ok(Self { writer, language })
    }

    pub fn add(&mut self, header: &Header, row: &Row, reason: &Message) -> io::Result<()> {
        let line = row.line.to_string();
        let cells = header.plain(row).skip(Self::own_columns(header));
        self.writer
            .write_record([&*line, reason.text(self.language)].into_iter().chain(cells).map(guarded))?;
        self.writer.flush()
    }

    /// Those of an earlier file of refusals, which are replaced.
    fn own_columns(header: &Header) -> usize {
        header.names.iter().take_while(|name| COLUMNS.contains(&name.as_str())).count()
    }
}
