use axum::body::Body;
use axum::http::header::{ACCEPT_RANGES, CACHE_CONTROL, CONTENT_RANGE, ETAG, IF_NONE_MATCH, RANGE};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use jishi_kernel::{MediaId, PostId};
use jishi_media::{Access, Audience, Download, File, UploadView, Variant};
use jishi_server::body::in_time;
use jishi_server::problem;
use jishi_server::reply::Reply;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::creation::{Creator, KeyHeader};
use crate::extract::{MaybeSigned, PathId, Query};
use crate::{Result, State};

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
struct FileBytes(Vec<u8>);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct KeyQuery {
    /// From the URL that the owner was given. It opens an upload that nothing public uses.
    #[param(nullable = false)]
    key: Option<String>,
}

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(upload))
        .routes(routes!(get_media))
        .routes(routes!(get_medium))
        .routes(routes!(get_thumbnail))
        .routes(routes!(get_cover))
        .route_layer(map_response(no_store_by_default))
}

/// A refusal must not be kept either: the upload may be published a moment later.
async fn no_store_by_default(mut response: Response) -> Response {
    response.headers_mut().entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

/// Upload an image or a video
///
/// The body is the file itself: JPEG, PNG, GIF or WebP up to 20 MB, or MP4, QuickTime or WebM up to 50 MB.
/// An upload that nothing uses is removed after a day.
#[utoipa::path(
    post, path = "/v1/media", tag = "media", security(("bearer" = [])),
    params(KeyHeader),
    request_body(content = FileBytes, content_type = "application/octet-stream"),
    responses(
        (status = 201, description = "The upload", body = UploadView),
        (status = 400, description = "`malformed`: the body did not arrive whole"),
        (status = 409, description = "`member_erased`, while the body arrived"),
    ),
)]
async fn upload(app: State, creator: Creator, body: Body) -> Result<Reply> {
    let upload = app.upload(&creator.actor.caller, &creator.key(&app, b"")?, in_time(body)).await?;
    Ok(Reply::secret(&upload)?.created(upload.url))
}

/// Fetch an upload, or a range of it
#[utoipa::path(
    get, path = "/v1/media/{id}", tag = "media", security((), ("bearer" = [])),
    params(
        ("id" = String, Path, description = "An upload's id"),
        KeyQuery,
        ("Range" = Option<String>, Header, nullable = false),
    ),
    responses(
        (status = 200, description = "The file", body = FileBytes, content_type = "*/*"),
        (status = 206, description = "The range", body = FileBytes, content_type = "*/*"),
        (status = 304, description = "`If-None-Match` names it"),
        (status = 416, description = "`range_not_satisfiable`"),
    ),
)]
async fn get_media(
    app: State,
    viewer: MaybeSigned,
    PathId(id): PathId<MediaId>,
    Query(query): Query<KeyQuery>,
    headers: HeaderMap,
) -> Result<Reply> {
    let file = find(&app, &viewer, id, &query).await?;
    let size = file.size_bytes();
    // The standard lets a server answer with the whole file to several ranges, or to a header that it cannot read.
    let asked =
        headers.get(RANGE).and_then(|range| http_range_header::parse_range_header(range.to_str().ok()?).ok());
    let range = match asked.filter(|ranges| ranges.len() == 1).map(|ranges| ranges.validate(size)) {
        Some(Err(_)) => return Ok(problem::range_not_satisfiable(size).into()),
        valid => valid.and_then(|ranges| ranges.ok()?.pop()).map(|range| *range.start()..range.end() + 1),
    };
    let download = app.media.download(&file, Variant::Original, range.clone()).await?;
    Ok(cacheable(download, file.audience, &headers, |download| {
        let reply = Reply::file(download).header(ACCEPT_RANGES, "bytes".into());
        match range {
            Some(part) => reply
                .header(CONTENT_RANGE, format!("bytes {}-{}/{size}", part.start, part.end - 1))
                .status(StatusCode::PARTIAL_CONTENT),
            None => reply,
        }
    }))
}

/// Fetch an image in the size for reading
///
/// A JPEG of 1,280 pixels on its longer side, or more if the shorter would have fewer than 720.
/// A smaller image and a GIF are served as they are stored.
#[utoipa::path(
    get, path = "/v1/media/{id}/medium", tag = "media", security((), ("bearer" = [])),
    params(("id" = String, Path, description = "An upload's id"), KeyQuery),
    responses(
        (status = 200, description = "The whole image", body = FileBytes, content_type = "image/*"),
        (status = 304, description = "`If-None-Match` names it"),
    ),
)]
async fn get_medium(
    app: State,
    viewer: MaybeSigned,
    PathId(id): PathId<MediaId>,
    Query(query): Query<KeyQuery>,
    headers: HeaderMap,
) -> Result<Reply> {
    let file = find(&app, &viewer, id, &query).await?;
    let download = app.media.download(&file, Variant::Medium, None).await?;
    Ok(cacheable(download, file.audience, &headers, Reply::file))
}

/// Fetch an image's thumbnail
#[utoipa::path(
    get, path = "/v1/media/{id}/thumbnail", tag = "media", security((), ("bearer" = [])),
    params(("id" = String, Path, description = "An upload's id"), KeyQuery),
    responses(
        (status = 200, description = "Within 480 × 480", body = FileBytes, content_type = "image/jpeg"),
        (status = 304, description = "`If-None-Match` names it"),
    ),
)]
async fn get_thumbnail(
    app: State,
    viewer: MaybeSigned,
    PathId(id): PathId<MediaId>,
    Query(query): Query<KeyQuery>,
    headers: HeaderMap,
) -> Result<Reply> {
    let file = find(&app, &viewer, id, &query).await?;
    let download = app.media.download(&file, Variant::Thumbnail, None).await?;
    Ok(cacheable(download, file.audience, &headers, Reply::file))
}

/// Fetch a post's cover
#[utoipa::path(
    get, path = "/v1/posts/{id}/cover", tag = "media", security((), ("bearer" = [])),
    params(("id" = String, Path, description = "A post's id")),
    responses(
        (status = 200, description = "Its first image, cropped to 4:3", body = FileBytes, content_type = "image/jpeg"),
        (status = 304, description = "`If-None-Match` names it"),
    ),
)]
async fn get_cover(
    app: State,
    viewer: MaybeSigned,
    PathId(id): PathId<PostId>,
    headers: HeaderMap,
) -> Result<Reply> {
    let (download, is_public) = app.posts.cover(viewer.0.as_ref(), id).await?;
    let audience = if is_public { Audience::Anyone } else { Audience::NoOne };
    Ok(cacheable(download, audience, &headers, Reply::file))
}

async fn find(app: &State, viewer: &MaybeSigned, id: MediaId, query: &KeyQuery) -> Result<File> {
    let access = Access { caller: viewer.0.as_ref(), key: query.key.as_deref() };
    Ok(app.find_upload(id, access).await?)
}

/// Says who may keep the file, and answers 304 to one who has it.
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
