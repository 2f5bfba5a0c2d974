//! What a video's tracks tell about it.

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
}
