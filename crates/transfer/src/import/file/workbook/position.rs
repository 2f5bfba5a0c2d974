//! Where a cell is.

/// A row and a column, counted from 0.
pub type Position = (u32, u32);

/// From a reference such as `C2` or `$C$2`.
pub fn position(reference: &str) -> Option<Position> {
    let reference = reference.replace('$', "");
    let (letters, digits) = reference.split_at(reference.find(|c: char| !c.is_ascii_uppercase())?);
    let column = letters.bytes().take(3).fold(0, |column, letter| column * 26 + u32::from(letter - b'A') + 1);
    Some((digits.parse::<u32>().ok()?.checked_sub(1)?, column.checked_sub(1)?))
}

/// From a range such as `A1:C2`.
pub fn area(range: &str) -> Option<(Position, Position)> {
    let (first, last) = range.split_once(':')?;
    Some((position(first)?, position(last)?))
}
