use axum::body::Body;
use axum::http::header::{ACCEPT_RANGES, CONTENT_RANGE, RANGE};
use axum::http::{HeaderMap, StatusCode};
use jishi_media::{MediaId, UploadView, Variant};
use jishi_posts::PostId;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::http::extract::{MaybeSigned, PathId, Signed, in_time};
use crate::http::reply::Reply;
use crate::http::{Result, State, problem};

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
struct FileBytes(Vec<u8>);

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(upload))
        .routes(routes!(get_media))
        .routes(routes!(get_thumbnail))
        .routes(routes!(get_cover))
}

/// Upload an image or a video
///
/// The body is the file itself: JPEG, PNG, GIF or WebP up to 20 MB, or MP4, QuickTime or WebM up to 50 MB.
/// An upload that nothing uses is removed after a day.
#[utoipa::path(
    post, path = "/v1/media", tag = "media", security(("bearer" = [])),
    request_body(content = FileBytes, content_type = "application/octet-stream"),
    responses(
        (status = 201, description = "The upload", body = UploadView),
        (status = 400, description = "`malformed`: the body did not arrive whole"),
    ),
)]
async fn upload(app: State, Signed(actor): Signed, body: Body) -> Result<Reply> {
    let upload = app.media.upload(&actor.caller, in_time(body)).await?;
    Ok(Reply::json(&upload)?.created(upload.url))
}

/// Fetch an upload, or a range of it
#[utoipa::path(
    get, path = "/v1/media/{id}", tag = "media", security((), ("bearer" = [])),
    params(("id" = String, Path, description = "An upload's id"), ("Range" = Option<String>, Header, nullable = false)),
    responses(
        (status = 200, description = "The file", body = FileBytes, content_type = "*/*"),
        (status = 206, description = "The range", body = FileBytes, content_type = "*/*"),
        (status = 416, description = "`range_not_satisfiable`"),
    ),
)]
async fn get_media(
    app: State,
    viewer: MaybeSigned,
    PathId(id): PathId<MediaId>,
    headers: HeaderMap,
) -> Result<Reply> {
    let file = app.media.find(viewer.0.as_ref(), id).await?;
    let size = file.size_bytes();
    // The standard lets a server answer with the whole file to several ranges, or to a header that it cannot read.
    let asked =
        headers.get(RANGE).and_then(|range| http_range_header::parse_range_header(range.to_str().ok()?).ok());
    let range = match asked.filter(|ranges| ranges.len() == 1).map(|ranges| ranges.validate(size)) {
        Some(Err(_)) => return Ok(problem::range_not_satisfiable(size).into()),
        valid => valid.and_then(|ranges| ranges.ok()?.pop()).map(|range| *range.start()..range.end() + 1),
    };
    let download = app.media.download(&file, Variant::Original, range.clone()).await?;
    let reply = Reply::file(download, file.is_public).header(ACCEPT_RANGES, "bytes".into());
    Ok(match range {
        Some(part) => reply
            .header(CONTENT_RANGE, format!("bytes {}-{}/{size}", part.start, part.end - 1))
            .status(StatusCode::PARTIAL_CONTENT),
        None => reply,
    })
}

/// Fetch an image's thumbnail
#[utoipa::path(
    get, path = "/v1/media/{id}/thumbnail", tag = "media", security((), ("bearer" = [])),
    params(("id" = String, Path, description = "An upload's id")),
    responses((status = 200, description = "Within 480 × 480", body = FileBytes, content_type = "image/jpeg")),
)]
async fn get_thumbnail(app: State, viewer: MaybeSigned, PathId(id): PathId<MediaId>) -> Result<Reply> {
    let file = app.media.find(viewer.0.as_ref(), id).await?;
    Ok(Reply::file(app.media.download(&file, Variant::Thumbnail, None).await?, file.is_public))
}

/// Fetch a post's cover
#[utoipa::path(
    get, path = "/v1/posts/{id}/cover", tag = "media", security((), ("bearer" = [])),
    params(("id" = String, Path, description = "A post's id")),
    responses((status = 200, description = "Its first image, cropped to 4:3", body = FileBytes, content_type = "image/jpeg")),
)]
async fn get_cover(app: State, viewer: MaybeSigned, PathId(id): PathId<PostId>) -> Result<Reply> {
    let (download, is_public) = app.posts.cover(viewer.0.as_ref(), id).await?;
    Ok(Reply::file(download, is_public))
}
