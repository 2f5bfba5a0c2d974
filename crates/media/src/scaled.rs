//! The middle size and the covers, which are made when they are first asked for.
//!
//! Their files have fixed names, so that an upload can be removed from a bucket that may not be listed.

use std::sync::Arc;

use bytes::Bytes;
use jishi_kernel::{Error, MediaId, Result, boxed};
use jishi_platform::cache::Memoized;
use jishi_platform::fair::Requester;
use jishi_platform::request;

use crate::decoding::with_picture;
use crate::download::Download;
use crate::files::{CENTRED_COVER, MEDIUM, ORIGINAL, OTHER_COVER};
use crate::focus::Focus;
use crate::model::Upload;
use crate::picture::Picture;
use crate::{Media, errors, store};

#[derive(Clone, Copy, Hash)]
pub enum Scaled {
    Medium,
    Cover(Focus),
}

impl Scaled {
    fn file_name(self) -> &'static str {
        match self {
            Self::Medium => MEDIUM,
            Self::Cover(Focus::CENTRE) => CENTRED_COVER,
            Self::Cover(_) => OTHER_COVER,
        }
    }

    /// What follows the JPEG in its file. It tells apart the covers that share a name, of which the latest is kept.
    fn trailer(self) -> String {
        match self {
            Self::Medium | Self::Cover(Focus::CENTRE) => String::new(),
            Self::Cover(Focus { x, y }) => format!("-{x}-{y}"),
        }
    }
}

/// A JPEG that was just scaled. Concurrent requests for it share one decoding.
pub struct NewJpeg(Bytes);

impl Memoized for NewJpeg {
    const NAME: &'static str = "media:new_jpeg";

    fn bytes(&self) -> usize {
        self.0.len()
    }
}

#[boxed]
impl Media {
    /// The caller has checked that the image may be seen.
    pub async fn cover(self: &Arc<Self>, id: MediaId, focus: Focus) -> Result<Download> {
        self.scaled(id, Scaled::Cover(focus)).await
    }

    pub(crate) async fn scaled(self: &Arc<Self>, id: MediaId, scaled: Scaled) -> Result<Download> {
        let trailer = scaled.trailer();
        let stored = self.files.read(id, scaled.file_name()).await?;
        let jpeg = match stored.filter(|file| file.ends_with(trailer.as_bytes())) {
            Some(file) => file.slice(..file.len() - trailer.len()),
            None => self.make_once(id, scaled).await?,
        };
        Ok(Download::of_jpeg(jpeg, format!("{id}-{}{trailer}", scaled.file_name())))
    }

    async fn make_once(self: &Arc<Self>, id: MediaId, scaled: Scaled) -> Result<Bytes> {
        let media = self.clone();
        let making = async move {
            media.new_jpegs.get(media.new_jpegs.id_of((id, scaled)), || media.make(id, scaled)).await
        };
        let making = request::with_id(request::id().as_deref().map(str::as_bytes), making);
        // It runs to completion. Otherwise a client that keeps disconnecting would restart it again and again.
        Ok(self.platform.tasks.run_to_completion(making).await?.0.clone())
    }

    async fn make(&self, id: MediaId, scaled: Scaled) -> Result<NewJpeg> {
        let upload: Upload =
            self.platform.db.one(store::select(&[id])).await?.ok_or_else(errors::no_upload)?;
        // The work counts against the uploader's share, whoever asks: they chose the image, and can ask without a token.
        request::set_requester(Requester::member(upload.member_id));
        let memory = self.memory.reserve_for(upload.member_id);
        memory.grow(upload.size_bytes as usize)?;
        let scaling = async {
            let original = self.files.read(id, ORIGINAL).await?.ok_or_else(errors::no_upload)?;
            let scale = move |picture: Picture| match scaled {
                Scaled::Medium => picture.medium(),
                Scaled::Cover(focus) => picture.cover(focus),
            };
            with_picture(original, scale).await
        };
        let jpeg = memory.unless_evicted(scaling).await?;
        let jpeg = jpeg.map_err(|invalid| Error::Internal(format!("upload {id} {}", invalid.message)))?;
        let file = [&jpeg, scaled.trailer().as_bytes()].concat();
        self.files.put(id, scaled.file_name(), file.into()).await?;
        self.require_not_removed(id).await?;
        Ok(NewJpeg(jpeg.into()))
    }
}
