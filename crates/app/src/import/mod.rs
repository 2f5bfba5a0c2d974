//! Importing from files.

mod batch;
mod cells;
mod line_ends;
mod members;
mod table;

pub use self::batch::IfExists;
pub use self::members::{MemberImport, Observer, Tally};
pub use self::table::{FileError, Table};
