//! Errors as RFC 9457 problem details.

use std::sync::atomic::{AtomicI64, Ordering};

use axum::http::header::{CONTENT_RANGE, CONTENT_TYPE, ETAG, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use jishi_kernel::{Clock, Error};
use jishi_platform::request;
use jishi_posts::DraftView;
use serde::Serialize;
use utoipa::ToSchema;

pub const MEDIA_TYPE: &str = "application/problem+json";

pub struct Failure(pub Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

/// One refused value.
#[derive(Serialize, ToSchema)]
struct FieldError {
    #[schema(example = "nickname")]
    field: String,
    /// Stable, for a client to translate.
    #[schema(example = "too_long")]
    code: &'static str,
    message: String,
}

#[derive(Serialize, ToSchema)]
pub struct Problem {
    #[serde(rename = "type")]
    #[schema(example = "about:blank")]
    kind: &'static str,
    title: &'static str,
    status: u16,
    /// Stable. Branch on this, never on `detail`.
    #[schema(example = "sold_out")]
    code: &'static str,
    detail: String,
    /// With `invalid`: every refused value.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<FieldError>,
    /// With `already_ordered`, the order that the member holds; with a refused voucher, its order.
    #[serde(skip_serializing_if = "Option::is_none")]
    order_id: Option<String>,
    /// With `version_conflict` on a draft: the draft as it is now.
    #[serde(skip_serializing_if = "Option::is_none")]
    draft: Option<DraftView>,
    /// With `unavailable`: true if the maintenance switch is on.
    #[serde(skip_serializing_if = "Option::is_none")]
    read_only: Option<bool>,
}

impl Problem {
    fn new(status: StatusCode, code: &'static str, detail: String) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self {
            kind: "about:blank",
            title,
            status: status.as_u16(),
            code,
            detail,
            errors: Vec::new(),
            order_id: None,
            draft: None,
            read_only: None,
        }
    }

    fn respond(&self, status: StatusCode) -> Response {
        let json = serde_json::to_vec(self).unwrap_or_default();
        let mut response =
            (status, [(CONTENT_TYPE, HeaderValue::from_static(MEDIA_TYPE))], json).into_response();
        match status {
            StatusCode::UNAUTHORIZED => {
                response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))
            }
            StatusCode::SERVICE_UNAVAILABLE => response.headers_mut().insert(RETRY_AFTER, 1.into()),
            _ => None,
        };
        response
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let (status, code) = status_and_code(&self.0);
        let mut problem = Problem::new(status, code, detail(&self.0));
        match self.0 {
            Error::RateLimited { retry_after_seconds, .. } => {
                return ([(RETRY_AFTER, HeaderValue::from(retry_after_seconds))], problem.respond(status))
                    .into_response();
            }
            Error::ReadOnly(_) => {
                problem.read_only = Some(true);
                return ([(RETRY_AFTER, "30")], problem.respond(status)).into_response();
            }
            Error::Invalid(errors) => {
                problem.errors = errors
                    .into_iter()
                    .map(|error| FieldError {
                        field: error.field,
                        code: error.code,
                        message: error.message.to_string(),
                    })
                    .collect()
            }
            conflict @ Error::Conflict { .. } => problem.order_id = conflict.param("order_id"),
            _ => {}
        }
        problem.respond(status)
    }
}

pub fn method_not_allowed() -> Response {
    let status = StatusCode::METHOD_NOT_ALLOWED;
    Problem::new(status, "method_not_allowed", "the Allow header lists this route's methods".into())
        .respond(status)
}

/// So that the second device can show both texts, and save on top of the newer one.
pub fn stale_draft(draft: DraftView) -> Response {
    let (error, tag) = (Error::VersionConflict { current: draft.version }, format!("\"{}\"", draft.version));
    let (status, code) = status_and_code(&error);
    (
        [(ETAG, tag)],
        Problem { draft: Some(draft), ..Problem::new(status, code, detail(&error)) }.respond(status),
    )
        .into_response()
}

pub fn range_not_satisfiable(size_bytes: u64) -> Response {
    let status = StatusCode::RANGE_NOT_SATISFIABLE;
    let problem = Problem::new(status, "range_not_satisfiable", format!("the file has {size_bytes} bytes"));
    ([(CONTENT_RANGE, format!("bytes */{size_bytes}"))], problem.respond(status)).into_response()
}

/// Whether it counts against a service's breaker: the request was wrong in itself, or broke the server.
pub fn is_failure(status: StatusCode) -> bool {
    matches!(status.as_u16(), 400 | 403 | 405 | 413 | 422 | 500)
}

pub fn status_and_code(error: &Error) -> (StatusCode, &'static str) {
    match error {
        Error::Malformed(_) => (StatusCode::BAD_REQUEST, "malformed"),
        Error::Unauthenticated(_) => (StatusCode::UNAUTHORIZED, "unauthenticated"),
        Error::Forbidden(_) => (StatusCode::FORBIDDEN, "forbidden"),
        Error::NotFound(_) => (StatusCode::NOT_FOUND, "not_found"),
        Error::Conflict { code, .. } => (StatusCode::CONFLICT, code),
        Error::CursorExpired => (StatusCode::GONE, "cursor_expired"),
        Error::VersionConflict { .. } => (StatusCode::PRECONDITION_FAILED, "version_conflict"),
        Error::TooLarge { .. } => (StatusCode::PAYLOAD_TOO_LARGE, "too_large"),
        Error::Invalid(_) => (StatusCode::UNPROCESSABLE_ENTITY, "invalid"),
        Error::KeyReused(_) => (StatusCode::UNPROCESSABLE_ENTITY, "idempotency_key_reused"),
        Error::RateLimited { .. } => (StatusCode::TOO_MANY_REQUESTS, "rate_limited"),
        Error::Duplicate | Error::Internal(_) => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
        Error::Contended(_) | Error::Interrupted(_) | Error::Unavailable(_) | Error::ReadOnly(_) => {
            (StatusCode::SERVICE_UNAVAILABLE, "unavailable")
        }
    }
}

/// The cause of a fault can name hosts and tables, so it goes to the log instead.
pub fn detail(error: &Error) -> String {
    if error.is_transient() {
        // An outage fails thousands of requests a second; one line tells as much.
        static LOGGED_AT_SECOND: AtomicI64 = AtomicI64::new(0);
        let second = Clock::default().now().as_seconds();
        if LOGGED_AT_SECOND.swap(second, Ordering::Relaxed) != second {
            tracing::warn!(request_id = request::id(), %error, "answering 503");
        }
        return "the server is overloaded or a dependency is down; it is safe to ask again".into();
    }
    if let Error::Duplicate | Error::Internal(_) = error {
        tracing::error!(request_id = request::id(), %error, "answering 500");
        return "a fault in the server; its log has the cause".into();
    }
    error.to_string()
}
