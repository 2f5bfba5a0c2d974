//! Taking in an upload. Its type is what its bytes say, whatever the request calls it.

use std::pin::pin;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use jishi_kernel::input::Invalid;
use jishi_kernel::{Error, Id, MemberId, Result};
use jishi_platform::db::{Sql, Transaction};
use jishi_platform::limits::Limit;

use crate::memory::Reservation;
use crate::metadata::{self, Damaged};
use crate::model::FileType;
use crate::picture::{Picture, WORKERS};
use crate::video::Video;
use crate::{Media, Upload, UploadView, Variant, store};

const MAX_IMAGE_BYTES: usize = 20 << 20;
const MAX_VIDEO_BYTES: usize = 50 << 20;
const MAX_BYTES_A_DAY: i64 = 2 << 30;
const UPLOADS: Limit =
    Limit { name: "upload", what: "uploads", most: 200, window: Duration::from_secs(3600) };

/// A file as it is stored.
struct Prepared {
    file_type: FileType,
    original: Bytes,
    thumbnail: Option<Bytes>,
    dimensions: Option<(u32, u32)>,
}

/// An upload that has arrived whole. Its row is inserted first, so that whatever a failure leaves is removed as unused.
pub struct Received<'a> {
    upload: Upload,
    prepared: Prepared,
    _memory: Reservation<'a>,
}

impl Received<'_> {
    pub async fn insert(&self, transaction: &mut Transaction) -> Result<()> {
        transaction.execute(store::insert(&self.upload)).await.map(drop)
    }
}

fn prepare(file: Vec<u8>) -> Result<Prepared, Invalid> {
    match infer::get(&file).map(|found| found.mime_type()) {
        Some("image/jpeg" | "image/png" | "image/gif" | "image/webp") => prepare_image(file),
        Some(other) if other.starts_with("image/") => Err(unsupported(Some(other))),
        other => {
            let Video { file_type, dimensions } = Video::probe(&file).ok_or_else(|| unsupported(other))?;
            Ok(Prepared { file_type, original: stripped(file_type, file)?, thumbnail: None, dimensions })
        }
    }
}

fn prepare_image(file: Vec<u8>) -> Result<Prepared, Invalid> {
    let picture = Picture::decode(&file)?;
    let thumbnail = picture.thumbnail()?;
    let (file_type, original) = match picture.encoded_anew()? {
        Some(encoded) => encoded,
        None => (FileType::Gif, stripped(FileType::Gif, file)?),
    };
    if original.len() > MAX_VIDEO_BYTES {
        return Err(Invalid::new(
            "too_many_pixels",
            "takes more than 50 MB once it is encoded anew; scale it down",
        ));
    }
    Ok(Prepared { file_type, original, thumbnail: Some(thumbnail), dimensions: Some(picture.dimensions()) })
}

fn stripped(file_type: FileType, mut file: Vec<u8>) -> Result<Bytes, Invalid> {
    metadata::strip(file_type, &mut file)
        .map_err(|Damaged| Invalid::new("unreadable", "is a damaged file"))?;
    Ok(file.into())
}

fn unsupported(found: Option<&str>) -> Invalid {
    let found = match found {
        Some("video/mp4" | "video/quicktime" | "video/webm") => "; this has no video track".into(),
        Some(other) => format!("; this is {other}"),
        None => String::new(),
    };
    Invalid::new(
        "unsupported_type",
        format!(
            "the body must be the bytes of a JPEG, PNG, GIF, WebP, MP4, QuickTime or WebM file, not a form{found}"
        ),
    )
}

impl Media {
    pub async fn receive(
        &self,
        member_id: MemberId,
        chunks: impl Stream<Item = Result<Bytes>>,
    ) -> Result<Received<'_>> {
        self.platform.limits.take(&[UPLOADS.of(member_id)]).await?;
        self.require_room_today(member_id).await?;
        let mut memory = self.memory.reserve_for(member_id);
        let file = read_whole(chunks, &mut memory).await?;
        let prepared =
            WORKERS.run(|| prepare(file)).await?.map_err(|invalid| Error::invalid("file", invalid))?;
        let upload = Upload {
            id: self.platform.ids.next()?,
            member_id,
            file_type: prepared.file_type,
            size_bytes: prepared.original.len() as i64,
            width: prepared.dimensions.map(|(width, _)| width.into()),
            height: prepared.dimensions.map(|(_, height)| height.into()),
            created_at: self.platform.clock.now(),
        };
        Ok(Received { upload, prepared, _memory: memory })
    }

    /// For after the commit of [`Received::insert`].
    pub async fn store_files(&self, received: Received<'_>) -> Result<UploadView> {
        let Received { upload, prepared, _memory } = received;
        self.files.put(upload.id, Variant::Original.file_name(), prepared.original).await?;
        if let Some(thumbnail) = prepared.thumbnail {
            self.files.put(upload.id, Variant::Thumbnail.file_name(), thumbnail).await?;
        }
        self.require_not_removed(upload.id).await?;
        Ok(self.view_for_owner(&upload))
    }

    async fn require_room_today(&self, member_id: MemberId) -> Result<()> {
        let sql = Sql::new(
            "SELECT CAST(COALESCE(SUM(size_bytes), 0) AS SIGNED) FROM media_upload WHERE member_id = ? AND created_at > ?",
        );
        let since = self.platform.clock.now() - Duration::from_secs(24 * 3600);
        let is_full =
            self.platform.db.one(sql.bind(member_id.get()).bind(since)).await? >= Some(MAX_BYTES_A_DAY);
        match is_full && self.platform.limits.are_on {
            true => Err(Error::RateLimited { what: "bytes uploaded in a day", retry_after_seconds: 3600 }),
            false => Ok(()),
        }
    }
}

async fn read_whole(
    chunks: impl Stream<Item = Result<Bytes>>,
    memory: &mut Reservation<'_>,
) -> Result<Vec<u8>> {
    let (mut chunks, mut file) = (pin!(chunks), Vec::new());
    while let Some(chunk) = chunks.try_next().await? {
        file.extend_from_slice(&chunk);
        let limit_bytes = if infer::is_image(&file) { MAX_IMAGE_BYTES } else { MAX_VIDEO_BYTES };
        if file.len() > limit_bytes {
            return Err(Error::TooLarge { limit_bytes });
        }
        memory.grow(chunk.len())?;
    }
    Ok(file)
}
