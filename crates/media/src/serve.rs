//! Serving an upload in one of its sizes.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use jishi_kernel::{Result, boxed};
use jishi_platform::fair::FairSemaphore;
use jishi_platform::request;
use object_store::{GetResult, GetResultPayload};

use crate::access::File;
use crate::download::Download;
use crate::files::{ORIGINAL, THUMBNAIL, unavailable};
use crate::model::{FileType, Upload};
use crate::picture::medium_size;
use crate::scaled::Scaled;
use crate::store::UploadRow;
use crate::urls::Variant;
use crate::{Media, errors};

/// Each read from a folder takes a thread, and hundreds of them would take the cores from the orders.
static FOLDER_READS: FairSemaphore = FairSemaphore::new("downloads of files", 4, Duration::from_secs(10));

fn chunks_of(found: GetResult) -> BoxStream<'static, Result<Bytes>> {
    let is_in_folder = matches!(found.payload, GetResultPayload::File(..));
    let chunks = found.into_stream().map_err(unavailable);
    if !is_in_folder {
        return chunks.boxed();
    }
    let owner = request::requester().owner;
    let read_in_turn = stream::try_unfold(chunks, move |mut chunks| async move {
        let _permit = FOLDER_READS.acquire_as(owner).await?;
        Ok(chunks.try_next().await?.map(|chunk| (chunk, chunks)))
    });
    read_in_turn.boxed()
}

impl Upload {
    /// Otherwise the original serves as the middle size: it is small enough, or would lose its motion.
    fn needs_scaling(&self) -> bool {
        let Some((width, height)) = self.width.zip(self.height) else { return false };
        let size = (width as u32, height as u32);
        self.file_type != FileType::Gif && medium_size(size) != size
    }
}

#[boxed]
impl Media {
    /// `range` selects bytes of the original.
    pub async fn download(
        self: &Arc<Self>,
        file: &File,
        variant: Variant,
        range: Option<Range<u64>>,
    ) -> Result<Download> {
        let UploadRow { upload, has_metadata, .. } = &file.stored;
        let (name, file_type) = match variant {
            Variant::Medium | Variant::Thumbnail if !upload.is_image() => return Err(errors::no_upload()),
            Variant::Medium if upload.needs_scaling() => return self.scaled(upload.id, Scaled::Medium).await,
            Variant::Medium | Variant::Original => (ORIGINAL, upload.file_type),
            Variant::Thumbnail => (THUMBNAIL, FileType::Jpeg),
        };
        if *has_metadata && name == ORIGINAL {
            self.strip_before_serving(upload.id).await?;
        }
        let found = self.files.get(upload.id, name, range).await?.ok_or_else(errors::no_upload)?;
        Ok(Download {
            content_type: file_type.content_type(),
            length: found.range.end - found.range.start,
            tag: format!("{}-{name}", upload.id),
            chunks: chunks_of(found),
        })
    }
}
