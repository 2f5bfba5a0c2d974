//! Removing metadata from a file without encoding it anew.
//!
//! Cameras write a location in many places, and each maker has places of its own. So only what a viewer needs is kept.

mod gif;
pub mod mp4;
pub mod still;
pub mod webm;

use jishi_kernel::input::Invalid;

use crate::model::FileType;

/// The file could not be read to its end, so some metadata may remain.
#[derive(Debug)]
pub struct Damaged;

impl From<Damaged> for Invalid {
    fn from(_: Damaged) -> Self {
        Self::new("unreadable", "is a damaged file")
    }
}

/// Overwrites the metadata of a video or GIF with padding of the same length, which leaves every offset right.
/// Removes what it can even from a damaged file.
pub fn strip(file_type: FileType, file: &mut [u8]) -> Result<(), Damaged> {
    match file_type {
        FileType::Jpeg | FileType::Png | FileType::WebP => Ok(()),
        FileType::Gif => gif::strip(file),
        FileType::Mp4 | FileType::QuickTime => mp4::strip(file),
        FileType::WebM => webm::strip(file),
    }
}

/// Up to eight bytes, most significant first.
fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, byte| number << 8 | u64::from(*byte))
}
