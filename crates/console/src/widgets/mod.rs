//! What pages are made of.

mod chart;
mod html;
mod table;
mod value;

pub use self::chart::Chart;
pub use self::html::*;
pub use self::table::{Facts, Table};
pub use self::value::*;
