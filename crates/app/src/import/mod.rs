//! Importing from files.

mod cells;
mod line_ends;
mod members;
mod table;

pub use self::members::{MemberImport, Observer, Tally};
pub use self::table::{FileError, Table};
