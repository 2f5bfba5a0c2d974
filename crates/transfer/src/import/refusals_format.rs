//! What sets a file of refused rows apart, for writing one and for importing it again.

use crate::export::is_formula;

/// They come first, since a refused row may have any number of cells.
pub const COLUMNS: [&str; 2] = ["refused_at", "refused_because"];
/// Keeps a spreadsheet from running a cell or rounding it. An import of this file takes it off.
pub const GUARD: char = '\'';
/// Excel writes longer numbers with an exponent.
const SAFE_DIGITS: usize = 11;

pub fn wrote(names: &[String]) -> bool {
    names.first().is_some_and(|first| first == COLUMNS[0])
}

pub fn guarded(cell: &str) -> String {
    let is_fragile = cell.bytes().all(|byte| byte.is_ascii_digit())
        && (cell.len() > SAFE_DIGITS || (cell.len() > 1 && cell.starts_with('0')));
    if is_fragile || is_formula(cell) || cell.starts_with(GUARD) {
        format!("{GUARD}{cell}")
    } else {
        cell.to_owned()
    }
}
