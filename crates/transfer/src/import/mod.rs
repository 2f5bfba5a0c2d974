//! Importing from files, and from another system's table.

mod batch;
mod cells;
mod choices;
mod columns;
mod dates;
mod file;
mod header_names;
pub mod live;
mod mapping;
mod member_row;
pub mod members;
mod places;
mod refusals;
pub mod regions;
mod rows;
pub mod shops;
mod stored;
mod table;
pub mod template;
pub mod upload;

use serde::{Deserialize, Serialize};

pub use self::columns::Columns;
pub use self::file::{FileError, Reading};
pub use self::mapping::Mapping;
pub use self::refusals::Refusals;
pub use self::rows::IfExists;
pub use self::table::{Header, Row, Table};

/// Hears how an import is going.
pub trait Observer {
    fn warn(&mut self, warning: &str);
    fn refused(&mut self, header: &Header, row: &Row, reason: &str);
    /// `remark` follows the row's line or id, as in "line 2 is kept, although …".
    fn warn_about(&mut self, row: &Row, remark: &str);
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
