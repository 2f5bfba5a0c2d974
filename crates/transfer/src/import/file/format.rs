//! What kind of file it is.

use std::path::Path;

use jishi_kernel::Message;

use super::FileError;
use crate::errors;

type Describe = fn() -> Message;

const ZIP: &[u8] = b"PK\x03\x04";
/// How files begin that people take for tables, but that cannot be read.
const UNREADABLE: [(&[u8], Describe); 6] = [
    (b"\xD0\xCF\x11\xE0", errors::old_excel),
    (b"%PDF-", errors::pdf),
    (b"\x1F\x8B", errors::gzip),
    (b"Rar!\x1A", errors::rar),
    (b"7z\xBC\xAF", errors::seven_zip),
    (b"{\\rtf", errors::rtf),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Delimited,
    JsonLines,
    Workbook,
}

impl Format {
    /// `head` is the file's first bytes.
    pub fn of(path: &Path, head: &[u8]) -> Result<Self, FileError> {
        if head.is_empty() {
            return Err(FileError::Empty);
        }
        if head.starts_with(ZIP) {
            return Ok(Self::Workbook);
        }
        if let Some((_, what)) = UNREADABLE.iter().find(|(start, _)| head.starts_with(start)) {
            return Err(FileError::OtherFormat(what()));
        }
        let start = String::from_utf8_lossy(head).trim_start_matches('\u{FEFF}').trim_start().to_lowercase();
        if ["<?xml", "<!doctype", "<html", "<table", "<meta"].iter().any(|tag| start.starts_with(tag)) {
            return Err(FileError::OtherFormat(errors::web_page()));
        }
        match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "xlsx" | "xlsm" | "xls" => Err(FileError::OtherFormat(errors::misnamed_workbook())),
            "jsonl" | "ndjson" | "json" => Ok(Self::JsonLines),
            _ => Ok(Self::Delimited),
        }
    }
}
