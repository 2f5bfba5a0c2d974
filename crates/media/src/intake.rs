//! Receiving an upload. Its type is what its bytes say, whatever the request calls it.

use std::pin::pin;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use jishi_kernel::input::Invalid;
use jishi_kernel::{Error, Id, MemberId, Result, boxed};
use jishi_platform::db::{Sql, Transaction};
use jishi_platform::fair::Bandwidth;
use jishi_platform::idempotency::{EarlierResult, Idempotency};
use jishi_platform::limits::RateLimit;
use sha2::{Digest, Sha256};

use crate::decoding::{WORKERS, with_picture};
use crate::files::{ORIGINAL, THUMBNAIL};
use crate::memory::Reservation;
use crate::model::{FileType, Holder, Upload, UploadView};
use crate::original::stored_form;
use crate::picture::Picture;
use crate::store::{self, UploadRow};
use crate::video::Video;
use crate::{Media, errors, metadata};

const MAX_IMAGE_BYTES: usize = 20 << 20;
const MAX_VIDEO_BYTES: usize = 50 << 20;
const BLOCK_BYTES: usize = 512 << 10;
const MAX_BYTES_PER_DAY: i64 = 2 << 30;
const UPLOADS: RateLimit =
    RateLimit { name: "upload", what: "uploads", max_uses: 200, window: Duration::from_secs(3600) };

static ARRIVING: Bandwidth = Bandwidth::new("uploads");

/// Who uploads a file.
#[derive(Clone, Copy)]
pub enum Uploader {
    Member(MemberId),
    /// An operator, in the name of the official account. The upload is public at once, and is kept.
    Site(MemberId),
}

impl Uploader {
    pub fn owner_id(self) -> MemberId {
        let (Self::Member(id) | Self::Site(id)) = self;
        id
    }
}

/// A file as it is stored.
struct Prepared {
    file_type: FileType,
    original: Bytes,
    thumbnail: Option<Bytes>,
    dimensions: Option<(u32, u32)>,
}

/// An upload that has arrived whole. Its row is inserted first, so that whatever a failure leaves is removed as unused.
pub struct Received<'a> {
    is_for_site: bool,
    upload: Upload,
    prepared: Prepared,
    memory: Reservation<'a>,
}

#[boxed]
impl Received<'_> {
    /// Binds `key` to this file, so that a repeat with another file is refused.
    pub async fn keyed(&self, key: &Idempotency) -> Result<Idempotency> {
        if !key.is_given() {
            return Ok(Idempotency::NONE);
        }
        let file = self.prepared.original.clone();
        Ok(key.with_content(&WORKERS.run(move || Sha256::digest(file)).await?))
    }

    pub async fn insert(&self, transaction: &mut Transaction, key: &Idempotency) -> Result<Upload> {
        key.record(transaction, self.upload.id.get()).await?;
        let row = UploadRow::new(self.upload.clone());
        transaction.insert_row(&row).await?;
        let Upload { id, member_id, created_at, .. } = row.upload;
        if self.is_for_site {
            Holder::Site.of(id).hold_all(transaction, member_id, &[id], created_at).await?;
        }
        Ok(row.upload)
    }
}

#[boxed]
async fn prepare(file: Vec<u8>) -> Result<Prepared> {
    let prepared = match infer::get(&file).map(|found| found.mime_type()) {
        Some("image/jpeg" | "image/png" | "image/gif" | "image/webp") => {
            let file = Bytes::from(file);
            with_picture(file.clone(), move |picture| prepare_image(&file, &picture)).await?
        }
        Some(other) if other.starts_with("image/") => Err(unsupported(Some(other))),
        other => WORKERS.run(move || prepare_video(file, other)).await?,
    };
    prepared.map_err(|invalid| Error::invalid("file", invalid))
}

fn prepare_image(file: &[u8], picture: &Picture) -> Result<Prepared, Invalid> {
    let (file_type, original) = stored_form(file, picture)?;
    if original.len() > MAX_VIDEO_BYTES {
        return Err(errors::too_large_once_encoded(MAX_VIDEO_BYTES >> 20));
    }
    let thumbnail = Some(picture.thumbnail()?.into());
    Ok(Prepared { file_type, original: original.into(), thumbnail, dimensions: Some(picture.dimensions()) })
}

/// `apparent_type` is what its first bytes suggest.
fn prepare_video(mut file: Vec<u8>, apparent_type: Option<&str>) -> Result<Prepared, Invalid> {
    let Video { file_type, dimensions } =
        metadata::probe_video(&file).ok_or_else(|| unsupported(apparent_type))?;
    metadata::strip(file_type, &mut file)?;
    Ok(Prepared { file_type, original: file.into(), thumbnail: None, dimensions })
}

fn unsupported(found: Option<&str>) -> Invalid {
    match found {
        Some("video/mp4" | "video/quicktime" | "video/webm") => errors::no_video_track(),
        Some(other) => errors::unsupported_file_type(other),
        None => errors::unknown_file_type(),
    }
}

#[boxed]
impl Media {
    pub async fn receive(
        &self,
        uploader: Uploader,
        chunks: impl Stream<Item = Result<Bytes>>,
    ) -> Result<Received<'_>> {
        let member_id = uploader.owner_id();
        let is_for_site = matches!(uploader, Uploader::Site(_));
        if !is_for_site {
            self.platform.limits.acquire(&[UPLOADS.for_subject(member_id)]).await?;
        }
        self.require_daily_quota(member_id).await?;
        let memory = self.memory.reserve_for(member_id);
        let prepared =
            memory.unless_evicted(async { prepare(read_whole(chunks, &memory).await?).await }).await?;
        let upload = Upload {
            id: self.platform.ids.next()?,
            member_id,
            file_type: prepared.file_type,
            size_bytes: prepared.original.len() as i64,
            width: prepared.dimensions.map(|(width, _)| width.into()),
            height: prepared.dimensions.map(|(_, height)| height.into()),
            created_at: self.platform.clock.now(),
        };
        Ok(Received { is_for_site, upload, prepared, memory })
    }

    /// What an earlier copy of the request inserted.
    pub async fn inserted_before(&self, member_id: MemberId, earlier: EarlierResult) -> Result<Upload> {
        let ids = [earlier.id()];
        let rows = self.platform.db.all(store::select(&ids)).await?;
        store::usable_by(&rows, member_id, &ids).pop().ok_or_else(errors::no_upload)
    }

    /// Call this after [`Received::insert`] has committed. A repeat stores the files again, since the first copy may have failed here.
    pub async fn store_files(&self, upload: Upload, received: Received<'_>) -> Result<UploadView> {
        let Received { is_for_site, prepared, memory, .. } = received;
        let storing = async move {
            self.files.put(upload.id, ORIGINAL, prepared.original).await?;
            if let Some(thumbnail) = prepared.thumbnail {
                self.files.put(upload.id, THUMBNAIL, thumbnail).await?;
            }
            Ok(())
        };
        memory.unless_evicted(storing).await?;
        self.require_not_removed(upload.id).await?;
        Ok(if is_for_site { upload.view(&self.urls) } else { self.view_for_owner(&upload) })
    }

    async fn require_daily_quota(&self, member_id: MemberId) -> Result<()> {
        let sql = Sql::new(
            "SELECT CAST(COALESCE(SUM(size_bytes), 0) AS SIGNED) FROM media_upload WHERE member_id = ? AND created_at > ?",
        );
        let since = self.platform.clock.now() - Duration::from_secs(24 * 3600);
        let is_full = self.platform.db.one(sql.bind(member_id).bind(since)).await? >= Some(MAX_BYTES_PER_DAY);
        match is_full && self.platform.limits.is_enabled {
            true => Err(Error::RateLimited { what: "bytes uploaded in a day", retry_after_seconds: 3600 }),
            false => Ok(()),
        }
    }
}

/// Collects blocks, because one growing vector would leave twice its size with the allocator.
async fn read_whole(chunks: impl Stream<Item = Result<Bytes>>, memory: &Reservation<'_>) -> Result<Vec<u8>> {
    let mut chunks = pin!(chunks);
    let mut blocks: Vec<Vec<u8>> = Vec::new();
    let mut block = Vec::new();
    let mut total_bytes = 0;
    while let Some(chunk) = chunks.try_next().await? {
        if !block.is_empty() && block.len() + chunk.len() > BLOCK_BYTES {
            ARRIVING.wait_for(block.len()).await?;
            blocks.push(std::mem::replace(&mut block, Vec::with_capacity(BLOCK_BYTES)));
        }
        block.extend_from_slice(&chunk);
        total_bytes += chunk.len();
        let is_image = infer::is_image(blocks.first().unwrap_or(&block));
        let limit_bytes = if is_image { MAX_IMAGE_BYTES } else { MAX_VIDEO_BYTES };
        if total_bytes > limit_bytes {
            return Err(Error::TooLarge { limit_bytes });
        }
        memory.grow(chunk.len())?;
    }
    blocks.push(block);
    Ok(blocks.concat())
}
