//! What kind of file it is.

use std::path::Path;

use super::FileError;

const ZIP: &[u8] = b"PK\x03\x04";
/// How files begin that people take for tables, but that cannot be read.
const UNREADABLE: [(&[u8], &str); 6] = [
    (b"\xD0\xCF\x11\xE0", "an old Excel or WPS file (.xls, .et), or a workbook with a password"),
    (b"%PDF-", "a PDF document"),
    (b"\x1F\x8B", "compressed with gzip"),
    (b"Rar!\x1A", "a RAR archive"),
    (b"7z\xBC\xAF", "a 7z archive"),
    (b"{\\rtf", "an RTF document"),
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
            return Err(FileError::OtherFormat(what));
        }
        let start = String::from_utf8_lossy(head).trim_start_matches('\u{FEFF}').trim_start().to_lowercase();
        if ["<?xml", "<!doctype", "<html", "<table", "<meta"].iter().any(|tag| start.starts_with(tag)) {
            return Err(FileError::OtherFormat("a web page or an XML document"));
        }
        match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "xlsx" | "xlsm" | "xls" => {
                Err(FileError::OtherFormat("no workbook, although it is named like one"))
            }
            "jsonl" | "ndjson" | "json" => Ok(Self::JsonLines),
            _ => Ok(Self::Delimited),
        }
    }
}
