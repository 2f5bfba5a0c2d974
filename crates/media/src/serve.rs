//! Serving uploads, their thumbnails, and covers.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use jishi_kernel::{Error, Result};
use jishi_platform::cache::Memoized;
use object_store::GetResult;

use crate::files::unavailable;
use crate::model::FileType;
use crate::picture::{Picture, WORKERS};
use crate::store::Stored;
use crate::{File, Focus, Media, MediaId, NOT_FOUND};

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Original,
    Thumbnail,
}

impl Variant {
    pub(crate) fn file_name(self) -> &'static str {
        match self {
            Self::Original => "original",
            Self::Thumbnail => "thumbnail.jpg",
        }
    }
}

pub struct Download {
    pub content_type: &'static str,
    pub length: u64,
    /// Names the content, for an `ETag`.
    pub tag: String,
    pub chunks: BoxStream<'static, Result<Bytes>>,
}

impl Download {
    fn new(file_type: FileType, found: GetResult, tag: String) -> Self {
        let length = found.range.end - found.range.start;
        Self {
            content_type: file_type.content_type(),
            length,
            tag,
            chunks: found.into_stream().map_err(unavailable).boxed(),
        }
    }
}

impl Media {
    pub async fn download(
        self: &Arc<Self>,
        file: &File,
        variant: Variant,
        range: Option<Range<u64>>,
    ) -> Result<Download> {
        let Stored { upload, has_metadata, .. } = &file.stored;
        if *has_metadata && variant == Variant::Original {
            self.strip_before_serving(upload.id).await?;
        }
        let found = self.files.get(upload.id, variant.file_name(), range).await?.ok_or(NOT_FOUND)?;
        let file_type = if variant == Variant::Original { upload.file_type } else { FileType::Jpeg };
        Ok(Download::new(file_type, found, format!("{}-{}", upload.id, variant.file_name())))
    }

    /// Cropped when it is first asked for. The caller has checked that the image may be seen.
    pub async fn cover(self: &Arc<Self>, id: MediaId, focus: Focus) -> Result<Download> {
        let name = format!("cover-{}-{}.jpg", focus.x, focus.y);
        let tag = format!("{id}-{name}");
        if let Some(found) = self.files.get(id, &name, None).await? {
            return Ok(Download::new(FileType::Jpeg, found, tag));
        }
        let media = self.clone();
        // To the end, or a client that keeps hanging up would have it cropped over and over.
        let cropping = async move {
            media.new_covers.get(media.new_covers.id_of((id, &name)), || media.crop(id, focus, &name)).await
        };
        let cover = self.platform.tasks.to_the_end(cropping).await?.0.clone();
        let (content_type, length) = (FileType::Jpeg.content_type(), cover.len() as u64);
        Ok(Download { content_type, length, tag, chunks: stream::iter([Ok(cover)]).boxed() })
    }

    async fn crop(&self, id: MediaId, focus: Focus, name: &str) -> Result<NewCover> {
        let original = self.files.get(id, Variant::Original.file_name(), None).await?.ok_or(NOT_FOUND)?;
        let original = original.bytes().await.map_err(unavailable)?;
        let cover = WORKERS.run(move || Picture::decode(&original)?.cover(focus)).await?;
        let cover = cover.map_err(|invalid| Error::Internal(format!("upload {id} {}", invalid.message)))?;
        self.files.put(id, name, cover.clone()).await?;
        self.require_not_removed(id).await?;
        Ok(NewCover(cover))
    }
}

/// A crowd that asks for a new cover shares one cropping.
pub struct NewCover(Bytes);

impl Memoized for NewCover {
    const NAME: &'static str = "media:new_cover";

    fn bytes(&self) -> usize {
        self.0.len()
    }
}
