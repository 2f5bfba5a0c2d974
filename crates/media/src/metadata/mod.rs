//! Removing metadata from a file without encoding it anew.
//!
//! Cameras write a location in many places, and each maker has places of its own. So only what a viewer needs is kept.

mod gif;
mod mp4;
mod parsing;
pub mod still;
mod webm;

pub use self::parsing::Damaged;
use crate::model::FileType;
use crate::video::Video;

/// `None` unless `file` is MP4, QuickTime or WebM, and has a video track.
pub fn probe_video(file: &[u8]) -> Option<Video> {
    webm::probe(file).or_else(|| mp4::probe(file))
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
