//! What the parsers of all formats share.

use jishi_kernel::input::Invalid;

use crate::errors;

/// The file could not be read to its end, so some metadata may remain.
#[derive(Debug)]
pub struct Damaged;

impl From<Damaged> for Invalid {
    fn from(_: Damaged) -> Self {
        errors::damaged_file()
    }
}

/// Up to eight bytes, most significant first.
pub fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, byte| number << 8 | u64::from(*byte))
}
