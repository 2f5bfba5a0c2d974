//! Knowing a video by its tracks.

use crate::metadata::{mp4, webm};
use crate::model::FileType;

pub struct Video {
    pub file_type: FileType,
    /// The width and height as shown, if the file tells them.
    pub dimensions: Option<(u32, u32)>,
}

impl Video {
    pub fn new(file_type: FileType, width: u32, height: u32) -> Self {
        Self { file_type, dimensions: (width > 0 && height > 0).then_some((width, height)) }
    }

    /// `None` unless `file` is MP4, QuickTime or WebM, and has a video track.
    pub fn probe(file: &[u8]) -> Option<Self> {
        webm::probe(file).or_else(|| mp4::probe(file))
    }
}
