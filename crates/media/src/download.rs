//! A file on its way to a client.

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use jishi_kernel::Result;

use crate::model::FileType;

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
