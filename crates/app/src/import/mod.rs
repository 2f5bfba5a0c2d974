//! Importing from files, and from another system's table.

mod batch;
mod cells;
mod file;
pub mod live;
mod mapping;
mod member_row;
pub mod members;
mod places;
mod refusals;
pub mod regions;
mod rows;
pub mod shops;
mod table;
pub mod upload;

use serde::{Deserialize, Serialize};

pub use self::file::{FileError, Reading};
pub use self::mapping::Mapping;
pub use self::member_row::ID_COLUMN;
pub use self::refusals::Refusals;
pub use self::rows::IfExists;
pub use self::table::{Header, Row, Table};

/// Hears how an import is going.
pub trait Observer {
    fn warn(&mut self, warning: &str);
    fn refused(&mut self, header: &Header, row: &Row, reason: &str);
    fn kept_despite(&mut self, row: &Row, rule: &str);
    fn advanced(&mut self, tally: Tally);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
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
