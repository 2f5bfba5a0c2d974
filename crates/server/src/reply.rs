//! Successful replies.

use axum::body::Body;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE, ETAG, LOCATION, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use jishi_kernel::Error;
use jishi_media::Download;
use serde::Serialize;

use crate::problem::Failure;

pub struct Reply(Response);

impl Reply {
    pub fn json(value: &impl Serialize) -> Result<Self, Failure> {
        Ok(Self::ready(serde_json::to_vec(value).map_err(Error::internal)?.into()))
    }

    /// For JSON that the cache holds rendered.
    pub fn ready(json: Bytes) -> Self {
        let mut response = Response::new(Body::from(json));
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        Self(response)
    }

    /// For a reply that holds a token or a member's secret details, which no cache may keep.
    pub fn secret(value: &impl Serialize) -> Result<Self, Failure> {
        Ok(Self::json(value)?.header(CACHE_CONTROL, "no-store".into()))
    }

    /// A failure half-way breaks the connection, so that a part is never taken for the whole.
    pub fn attachment(
        name: &str,
        content_type: &str,
        chunks: impl Stream<Item = jishi_kernel::Result<Vec<u8>>> + Send + 'static,
    ) -> Self {
        let chunks = chunks.inspect_err(|error| tracing::warn!(%error, "an export was cut short"));
        Self(Response::new(Body::from_stream(chunks)))
            .header(CONTENT_TYPE, content_type.into())
            .header(CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\""))
    }

    /// A member's file, which a browser must never take for a page.
    pub fn file(download: Download) -> Self {
        Self(Response::new(Body::from_stream(download.chunks)))
            .header(CONTENT_TYPE, download.content_type.into())
            .header(CONTENT_LENGTH, download.length.to_string())
            .header(X_CONTENT_TYPE_OPTIONS, "nosniff".into())
    }

    pub fn no_content() -> Self {
        Self(StatusCode::NO_CONTENT.into_response())
    }

    pub fn version(self, version: i64) -> Self {
        self.header(ETAG, format!("\"{version}\""))
    }

    pub fn status(mut self, status: StatusCode) -> Self {
        *self.0.status_mut() = status;
        self
    }

    pub fn created(self, location: String) -> Self {
        self.header(LOCATION, location).status(StatusCode::CREATED)
    }

    pub fn header(mut self, name: HeaderName, value: String) -> Self {
        if let Ok(value) = value.try_into() {
            self.0.headers_mut().insert(name, value);
        }
        self
    }
}

impl From<Response> for Reply {
    fn from(response: Response) -> Self {
        Self(response)
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        self.0
    }
}
