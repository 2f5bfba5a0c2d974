//! Importing from files.

mod batch;
mod cells;
mod line_ends;
mod members;
pub mod regions;
mod rows;
pub mod shops;
mod table;

pub use self::members::MemberImport;
pub use self::rows::IfExists;
pub use self::table::{FileError, Table};

/// Hears how an import is going.
pub trait Observer {
    /// `number` is counted from 1.
    fn unused_column(&mut self, number: usize, name: &str);
    fn refused(&mut self, line: u64, reason: &str);
    fn advanced(&mut self, tally: Tally);
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub created: u64,
    pub updated: u64,
    pub skipped: u64,
    pub refused: u64,
}

impl Tally {
    pub fn rows(&self) -> u64 {
        self.created + self.updated + self.skipped + self.refused
    }
}
