//! What handlers return. The type gives the status, the headers and the schema in the OpenAPI document.

use std::marker::PhantomData;

use axum::body::Bytes;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::Stream;
use jishi_server::reply::Reply;
use serde::Serialize;
use utoipa::ToSchema;

use crate::Result;
use crate::operation::{JSON, Operation, Output};

/// Declares a reply whose body is a `T` in JSON.
macro_rules! json_reply {
    ($(#[$doc:meta])* $name:ident, $status:ident, $headers:expr) => {
        $(#[$doc])*
        pub struct $name<T>(Reply, PhantomData<T>);

        impl<T> IntoResponse for $name<T> {
            fn into_response(self) -> Response {
                self.0.status(StatusCode::$status).into_response()
            }
        }

        impl<T: ToSchema> Output for $name<T> {
            fn describe(operation: &mut Operation) {
                operation.add_reply::<T>(StatusCode::$status, JSON, &$headers);
            }
        }
    };
}

json_reply! {
    /// 200. Its methods turn it into the other JSON replies.
    Json, OK, []
}

json_reply! {
    /// 200, with the version as the `ETag`.
    Versioned, OK, ["ETag"]
}

json_reply! {
    /// 201. It has a `Location` if the new thing has a URL, and an `ETag` if it has a version.
    Created, CREATED, ["Location", "ETag"]
}

json_reply! {
    /// 202, with the `Location` to poll.
    Accepted, ACCEPTED, ["Location"]
}

impl<T: Serialize> Json<T> {
    pub fn new(value: &T) -> Result<Self> {
        Ok(Self(Reply::json(value)?, PhantomData))
    }

    /// For a reply that holds a token or a member's secret details, which no cache may keep.
    pub fn secret(value: &T) -> Result<Self> {
        Ok(Self(Reply::json(value)?.header(CACHE_CONTROL, "no-store".into()), PhantomData))
    }
}

impl<T> Json<T> {
    /// For a `T` that the cache holds as JSON already.
    pub fn rendered(json: Bytes) -> Self {
        Self(Reply::rendered_json(json), PhantomData)
    }

    /// For a file that is streamed, and that no cache may keep.
    pub fn secret_attachment(name: &str, chunks: impl Chunks) -> Self {
        Self(Reply::attachment(name, JSON, chunks).header(CACHE_CONTROL, "no-store".into()), PhantomData)
    }

    pub fn version(self, version: i64) -> Versioned<T> {
        Versioned(self.0.version(version), PhantomData)
    }

    pub fn created(self) -> Created<T> {
        Created(self.0, PhantomData)
    }

    pub fn created_at(self, location: String) -> Created<T> {
        Created(self.0.location(location), PhantomData)
    }

    pub fn accepted_at(self, location: String) -> Accepted<T> {
        Accepted(self.0.location(location), PhantomData)
    }
}

impl<T> Versioned<T> {
    pub fn created_at(self, location: String) -> Created<T> {
        Created(self.0.location(location), PhantomData)
    }
}

/// Declares a reply that is one of two JSON replies.
macro_rules! either_reply {
    ($(#[$doc:meta])* $name:ident { $($variant:ident($reply:ident)),+ }) => {
        $(#[$doc])*
        pub enum $name<T> {
            $($variant($reply<T>)),+
        }

        impl<T> IntoResponse for $name<T> {
            fn into_response(self) -> Response {
                match self {
                    $(Self::$variant(reply) => reply.into_response()),+
                }
            }
        }

        impl<T: ToSchema> Output for $name<T> {
            fn describe(operation: &mut Operation) {
                $($reply::<T>::describe(operation);)+
            }
        }
    };
}

either_reply! {
    /// 201 for a write that is committed, and 202 for one that is queued.
    CreatedOrAccepted { Created(Created), Accepted(Accepted) }
}

either_reply! {
    /// 201 the first time, and 200 for a repeat.
    CreatedOrExisting { Created(Created), Existing(Json) }
}

/// 204.
pub struct NoContent;

impl IntoResponse for NoContent {
    fn into_response(self) -> Response {
        StatusCode::NO_CONTENT.into_response()
    }
}

impl Output for NoContent {
    fn describe(operation: &mut Operation) {
        operation.add_empty_reply(StatusCode::NO_CONTENT);
    }
}

/// The content of a file that is streamed.
pub trait Chunks: Stream<Item = jishi_kernel::Result<Vec<u8>>> + Send + 'static {}

impl<S: Stream<Item = jishi_kernel::Result<Vec<u8>>> + Send + 'static> Chunks for S {}

pub struct Csv(Reply);

impl Csv {
    pub fn attachment(name: &str, chunks: impl Chunks) -> Self {
        Self(Reply::attachment(name, "text/csv; charset=utf-8", chunks))
    }
}

impl IntoResponse for Csv {
    fn into_response(self) -> Response {
        self.0.into_response()
    }
}

impl Output for Csv {
    fn describe(operation: &mut Operation) {
        operation.add_text_reply("text/csv");
    }
}

pub struct OpenMetrics(pub String);

impl IntoResponse for OpenMetrics {
    fn into_response(self) -> Response {
        ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], self.0)
            .into_response()
    }
}

impl Output for OpenMetrics {
    fn describe(operation: &mut Operation) {
        operation.add_text_reply("application/openmetrics-text");
    }
}

impl Output for &'static str {
    fn describe(operation: &mut Operation) {
        operation.add_text_reply("text/plain");
    }
}
