//! Builds successful replies, for the console and for the typed replies of the HTTP API.

use axum::body::Body;
use axum::http::header::{
    CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE, ETAG, LOCATION, X_CONTENT_TYPE_OPTIONS,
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
        Ok(Self::rendered_json(serde_json::to_vec(value).map_err(Error::internal)?.into()))
    }

    /// For JSON that the cache holds rendered.
    pub fn rendered_json(json: Bytes) -> Self {
        let mut response = Response::new(Body::from(json));
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        Self(response)
    }

    /// A failure half-way breaks the connection, so that a client never takes a part for the whole file.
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

    pub fn version(self, version: i64) -> Self {
        self.header(ETAG, ["\"", itoa::Buffer::new().format(version), "\""].concat())
    }

    pub fn status(mut self, status: StatusCode) -> Self {
        *self.0.status_mut() = status;
        self
    }

    pub fn location(self, location: String) -> Self {
        self.header(LOCATION, location)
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
