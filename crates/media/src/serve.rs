//! Serving an upload in one of its sizes.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use jishi_kernel::Result;

use crate::files::{ORIGINAL, THUMBNAIL, unavailable};
use crate::model::FileType;
use crate::picture::medium_size;
use crate::scaled::Scaled;
use crate::store::Stored;
use crate::{File, Media, Upload, not_found};

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Original,
    Medium,
    Thumbnail,
}

pub struct Download {
    pub content_type: &'static str,
    pub length: u64,
    /// Names the content, for an `ETag`.
    pub tag: String,
    pub chunks: BoxStream<'static, Result<Bytes>>,
}

impl Download {
    pub(crate) fn of_jpeg(jpeg: Bytes, tag: String) -> Self {
        let length = jpeg.len() as u64;
        Self {
            content_type: FileType::Jpeg.content_type(),
            length,
            tag,
            chunks: stream::iter([Ok(jpeg)]).boxed(),
        }
    }
}

impl Upload {
    /// Otherwise the original serves as the middle size: it is small enough, or would lose its motion.
    fn needs_scaling(&self) -> bool {
        let Some((width, height)) = self.width.zip(self.height) else { return false };
        let size = (width as u32, height as u32);
        self.file_type != FileType::Gif && medium_size(size) != size
    }
}

impl Media {
    /// `range` is of the original.
    pub async fn download(
        self: &Arc<Self>,
        file: &File,
        variant: Variant,
        range: Option<Range<u64>>,
    ) -> Result<Download> {
        let Stored { upload, has_metadata, .. } = &file.stored;
        let (name, file_type) = match variant {
            Variant::Medium | Variant::Thumbnail if !upload.is_image() => return Err(not_found()),
            Variant::Medium if upload.needs_scaling() => return self.scaled(upload.id, Scaled::Medium).await,
            Variant::Medium | Variant::Original => (ORIGINAL, upload.file_type),
            Variant::Thumbnail => (THUMBNAIL, FileType::Jpeg),
        };
        if *has_metadata && name == ORIGINAL {
            self.strip_before_serving(upload.id).await?;
        }
        let found = self.files.get(upload.id, name, range).await?.ok_or_else(not_found)?;
        Ok(Download {
            content_type: file_type.content_type(),
            length: found.range.end - found.range.start,
            tag: format!("{}-{name}", upload.id),
            chunks: found.into_stream().map_err(unavailable).boxed(),
        })
    }
}
