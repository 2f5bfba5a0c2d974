//! A fault of a whole file, as opposed to one row.

use std::{fmt, io};

use jishi_kernel::{Error, Message};

use crate::errors;

#[derive(Debug)]
pub enum FileError {
    Io(io::Error),
    NotUtf8 {
        line: u64,
    },
    WrongEncoding {
        line: u64,
        encoding: &'static str,
    },
    AlsoUtf8 {
        line: u64,
        encoding: &'static str,
    },
    OpenQuote {
        line: u64,
    },
    NotAFile,
    Empty,
    /// With what it is instead.
    OtherFormat(Message),
    Workbook(calamine::XlsxError),
    TooLarge {
        max_mb: u64,
    },
    Header(Message),
}

impl FileError {
    pub fn message(&self) -> Message {
        match self {
            Self::Io(error) => errors::unreadable(error.to_string()),
            Self::NotUtf8 { line } => errors::not_utf8(*line),
            Self::WrongEncoding { line, encoding } => errors::not_in_encoding(*line, encoding),
            Self::AlsoUtf8 { line, encoding } => errors::also_utf8(*line, encoding),
            Self::OpenQuote { line } => errors::open_quote(*line),
            Self::NotAFile => errors::not_a_file(),
            Self::Empty => errors::empty_file(),
            Self::OtherFormat(format) => errors::other_format(format.clone()),
            Self::Workbook(error) => errors::damaged_workbook(error.to_string()),
            Self::TooLarge { max_mb } => errors::unpacks_too_large(*max_mb),
            Self::Header(message) => message.clone(),
        }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(formatter)
    }
}

impl std::error::Error for FileError {}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<calamine::XlsxError> for FileError {
    fn from(error: calamine::XlsxError) -> Self {
        Self::Workbook(error)
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self::Malformed(error.message())
    }
}
