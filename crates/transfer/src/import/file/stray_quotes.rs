//! The CSV reader forgives text after a closing quote, and drops the quotes. This marks the place.

use std::io::{self, Cursor, Read};

pub const MARK: char = '\u{1A}';

#[derive(Clone, Copy)]
enum Place {
    CellStart,
    Bare,
    Quoted,
    AfterQuote,
}

pub struct MarkedQuotes<R> {
    text: R,
    separator: u8,
    place: Place,
    marked: Cursor<Vec<u8>>,
}

impl<R> MarkedQuotes<R> {
    pub fn new(text: R, separator: u8) -> Self {
        Self { text, separator, place: Place::CellStart, marked: Cursor::default() }
    }
}

impl<R: Read> Read for MarkedQuotes<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.marked.position() == self.marked.get_ref().len() as u64 {
            let count = self.text.read(buffer)?;
            let mut marked = Vec::with_capacity(count);
            for &byte in &buffer[..count] {
                self.place = match (self.place, byte) {
                    (Place::Quoted, b'"') => Place::AfterQuote,
                    (Place::CellStart | Place::AfterQuote, b'"') | (Place::Quoted, _) => Place::Quoted,
                    _ if byte == b'\n' || byte == self.separator => Place::CellStart,
                    (Place::AfterQuote, _) => {
                        marked.push(MARK as u8);
                        Place::Bare
                    }
                    _ => Place::Bare,
                };
                marked.push(byte);
            }
            self.marked = Cursor::new(marked);
        }
        self.marked.read(buffer)
    }
}

/// The cell as it was typed, if more than space follows its closing quote.
pub fn as_typed(cell: &str) -> Option<String> {
    let (quoted, rest) = cell.split_once(MARK).filter(|(_, rest)| !rest.trim().is_empty())?;
    Some(format!("\"{}\"{rest}", quoted.replace('"', "\"\"")))
}
