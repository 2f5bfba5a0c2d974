//! Files as the bodies of requests and replies.

use axum::body::Body;
use axum::http::header::{ACCEPT_RANGES, CACHE_CONTROL, CONTENT_RANGE, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use jishi_media::{Audience, Download};
use jishi_server::problem;
use jishi_server::reply::Reply;
use std::ops::Range;
use utoipa::ToSchema;

use crate::operation::{Input, Operation, Output};

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
struct FileBytes(Vec<u8>);

impl Input for Body {
    fn describe(operation: &mut Operation) {
        operation.add_request_body::<FileBytes>("application/octet-stream");
    }
}

/// A whole image, or 304 for a client that has it.
pub struct Image<const IS_JPEG: bool = false>(Reply);
pub type Jpeg = Image<true>;

impl<const IS_JPEG: bool> Image<IS_JPEG> {
    pub fn new(download: Download, audience: Audience, request: &HeaderMap) -> Self {
        Self(cacheable(download, audience, request, Reply::file))
    }
}

impl<const IS_JPEG: bool> IntoResponse for Image<IS_JPEG> {
    fn into_response(self) -> Response {
        self.0.into_response()
    }
}

impl<const IS_JPEG: bool> Output for Image<IS_JPEG> {
    fn describe(operation: &mut Operation) {
        describe_file(operation, if IS_JPEG { "image/jpeg" } else { "image/*" });
    }
}

/// A file of any type, or the part of it that `Range` asks for.
pub struct RangedFile(Reply);

impl RangedFile {
    /// `download` holds `range` of a file of `size_bytes`, or all of it.
    pub fn new(
        download: Download,
        range: Option<Range<u64>>,
        size_bytes: u64,
        audience: Audience,
        request: &HeaderMap,
    ) -> Self {
        Self(cacheable(download, audience, request, |download| {
            let reply = Reply::file(download).header(ACCEPT_RANGES, "bytes".into());
            match range {
                Some(part) => reply
                    .header(CONTENT_RANGE, format!("bytes {}-{}/{size_bytes}", part.start, part.end - 1))
                    .status(StatusCode::PARTIAL_CONTENT),
                None => reply,
            }
        }))
    }

    pub fn not_satisfiable(size_bytes: u64) -> Self {
        Self(problem::range_not_satisfiable(size_bytes).into())
    }
}

impl IntoResponse for RangedFile {
    fn into_response(self) -> Response {
        self.0.into_response()
    }
}

impl Output for RangedFile {
    fn describe(operation: &mut Operation) {
        describe_file(operation, "*/*");
        operation.add_header_parameter("Range", "One range of bytes.");
        operation.add_reply::<FileBytes>(StatusCode::PARTIAL_CONTENT, "*/*", &["Content-Range"]);
        operation.add_empty_reply(StatusCode::RANGE_NOT_SATISFIABLE)["description"] =
            "`range_not_satisfiable`".into();
    }
}

fn describe_file(operation: &mut Operation, media_type: &str) {
    operation.add_reply::<FileBytes>(StatusCode::OK, media_type, &["ETag"]);
    operation.add_empty_reply(StatusCode::NOT_MODIFIED)["description"] = "`If-None-Match` names it".into();
}

/// Says who may cache the file, and answers 304 to a client that has it.
fn cacheable(
    download: Download,
    audience: Audience,
    request: &HeaderMap,
    reply_with: impl FnOnce(Download) -> Reply,
) -> Reply {
    let cache_control = match audience {
        // A CDN asks again every minute, so it soon stops serving what has been hidden or erased.
        Audience::Anyone => "public, max-age=3600, s-maxage=60",
        Audience::WhoeverHasTheKey => "private, max-age=3600",
        Audience::NoOne => "no-store",
    };
    let etag = format!("\"{}\"", download.tag);
    let known = request.get(IF_NONE_MATCH).and_then(|etags| etags.to_str().ok());
    let reply = match known.is_some_and(|etags| etags.contains(&etag)) {
        true => StatusCode::NOT_MODIFIED.into_response().into(),
        false => reply_with(download),
    };
    reply.header(ETAG, etag).header(CACHE_CONTROL, cache_control.into())
}
