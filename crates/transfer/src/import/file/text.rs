//! A file's bytes as text. The byte-order mark decides the encoding, or else the one that was named.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::FileError;
use super::line_ends::LfLineEnds;

#[derive(Clone, Copy)]
pub struct TextFile<'a> {
    path: &'a Path,
    pub encoding: &'static Encoding,
}

impl<'a> TextFile<'a> {
    /// `head` is the file's first bytes.
    pub fn new(path: &'a Path, head: &[u8], named: Option<&'static Encoding>) -> Result<Self, FileError> {
        if let Some((encoding, _)) = Encoding::for_bom(head) {
            return Ok(Self { path, encoding });
        }
        let encoding = named.unwrap_or(UTF_8);
        // GBK and its like give a meaning to nearly any bytes, so decoding would not notice this mistake.
        if is_legacy(encoding)
            && let Some(line) = first_line_beyond_ascii_if_utf8(path)?
        {
            return Err(FileError::AlsoUtf8 { line, encoding: encoding.name() });
        }
        Ok(Self { path, encoding })
    }

    /// UTF-8 passes through unchecked, so that [`check`] can name the line of a fault.
    pub fn open(&self) -> io::Result<impl Read + Send + use<>> {
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(self.encoding).filter(|encoding| *encoding != UTF_8))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(File::open(self.path)?);
        Ok(LfLineEnds::new(decoded))
    }
}

fn is_legacy(encoding: &'static Encoding) -> bool {
    encoding != UTF_8 && encoding.is_ascii_compatible()
}

fn first_line_beyond_ascii_if_utf8(path: &Path) -> io::Result<Option<u64>> {
    let mut first = None;
    for (line, bytes) in (1..).zip(BufReader::new(LfLineEnds::new(File::open(path)?)).split(b'\n')) {
        let Ok(text) = String::from_utf8(bytes?) else { return Ok(None) };
        first = first.or((!text.is_ascii()).then_some(line));
    }
    Ok(first)
}

/// Refuses a line from [`TextFile::open`] whose bytes did not fit the encoding.
pub fn check<'a>(decoded: &'a [u8], encoding: &'static Encoding, line: u64) -> Result<&'a str, FileError> {
    let text = str::from_utf8(decoded).map_err(|_| FileError::NotUtf8 { line })?;
    if is_legacy(encoding) && text.contains(char::REPLACEMENT_CHARACTER) {
        return Err(FileError::WrongEncoding { line, encoding: encoding.name() });
    }
    Ok(text)
}
