//! Errors as RFC 9457 problem details.

use std::sync::atomic::{AtomicI64, Ordering};

use axum::body::Body;
use axum::http::header::{
    CONTENT_LANGUAGE, CONTENT_RANGE, CONTENT_TYPE, ETAG, RETRY_AFTER, VARY, WWW_AUTHENTICATE,
};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use jishi_kernel::{Clock, Error, Language, Message};
use jishi_platform::request;
use jishi_posts::DraftView;
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::codes::GeneralCode;
use crate::codes::status_and_code;
use crate::{errors, language};

pub const MEDIA_TYPE: &str = "application/problem+json";
const USUAL_JSON_BYTES: usize = 256;
const RETRY_IN_OVERLOAD_SECONDS: i64 = 1;
const RETRY_IN_MAINTENANCE_SECONDS: i64 = 30;

/// An error as a reply.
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
    /// Stable. `FieldErrorCode` lists the codes, and a later release may add more.
    #[schema(example = "too_long")]
    code: &'static str,
    /// In the language of `Accept-Language`. It reads on from the name of the field.
    message: String,
    /// The limits and names that the message speaks of.
    #[schema(value_type = HashMap<String, Value>, example = json!({"max": 20}))]
    params: Map<String, Value>,
}

impl FieldError {
    fn new(error: jishi_kernel::FieldError, language: Language) -> Self {
        let params = error.message.params().iter().map(|(name, value)| ((*name).to_owned(), value.clone()));
        Self {
            field: error.field,
            code: error.code,
            message: error.message.text(language).to_owned(),
            params: params.collect(),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Problem {
    #[serde(rename = "type")]
    #[schema(example = "about:blank")]
    kind: &'static str,
    title: &'static str,
    status: u16,
    /// Stable. Branch on this, never on `detail`. `ErrorCode` lists the codes, and a later release may add more.
    #[schema(example = "sold_out")]
    code: &'static str,
    /// In the language of `Accept-Language`: English, or Chinese that an app can show as it is.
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
    #[serde(skip)]
    language: Language,
}

impl Problem {
    fn new((status, code): (StatusCode, &'static str), detail: &Message) -> Self {
        let language = language::current();
        Self {
            kind: "about:blank",
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            code,
            detail: detail.text(language).to_owned(),
            errors: Vec::new(),
            order_id: None,
            draft: None,
            read_only: None,
            language,
        }
    }

    fn of(error: &Error) -> Self {
        Self::new(status_and_code(error), &message(error))
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut json = Vec::with_capacity(USUAL_JSON_BYTES);
        // Writing to memory cannot fail.
        let _ = serde_json::to_writer(&mut json, &self);
        let mut response = Response::new(Body::from(json));
        *response.status_mut() = status;
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(MEDIA_TYPE));
        headers.insert(CONTENT_LANGUAGE, HeaderValue::from_static(self.language.tag()));
        headers.insert(VARY, HeaderValue::from_static("accept-language"));
        if status == StatusCode::UNAUTHORIZED {
            headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut problem = Problem::of(&self.0);
        let retry_after =
            retry_after_seconds(&self.0).map(|seconds| [(RETRY_AFTER, HeaderValue::from(seconds))]);
        match self.0 {
            Error::ReadOnly(_) => problem.read_only = Some(true),
            Error::Invalid(errors) => {
                let language = problem.language;
                problem.errors = errors.into_iter().map(|error| FieldError::new(error, language)).collect();
            }
            conflict @ Error::Conflict { .. } => problem.order_id = conflict.param("order_id"),
            _ => {}
        }
        (retry_after, problem).into_response()
    }
}

fn retry_after_seconds(error: &Error) -> Option<i64> {
    match error {
        Error::RateLimited { retry_after_seconds, .. } => Some(*retry_after_seconds),
        Error::ReadOnly(_) => Some(RETRY_IN_MAINTENANCE_SECONDS),
        _ => error.is_transient().then_some(RETRY_IN_OVERLOAD_SECONDS),
    }
}

pub fn method_not_allowed() -> Response {
    Problem::new(GeneralCode::MethodNotAllowed.status_and_code(), &errors::method_not_allowed())
        .into_response()
}

/// A version conflict with the newer draft, so that a second device can show both texts and save on top of it.
pub fn stale_draft(draft: DraftView) -> Response {
    let etag = format!("\"{}\"", draft.version);
    let mut problem = Problem::of(&Error::VersionConflict { current: draft.version });
    problem.draft = Some(draft);
    ([(ETAG, etag)], problem).into_response()
}

pub fn range_not_satisfiable(size_bytes: u64) -> Response {
    let detail = errors::range_not_satisfiable(size_bytes);
    let problem = Problem::new(GeneralCode::RangeNotSatisfiable.status_and_code(), &detail);
    ([(CONTENT_RANGE, format!("bytes */{size_bytes}"))], problem).into_response()
}

/// What the caller is told. The cause of a fault can name hosts and tables, so it goes to the log instead.
pub fn message(error: &Error) -> Message {
    if error.is_transient() {
        // An outage fails thousands of requests a second, so only one in each second is logged.
        static LOGGED_AT_SECOND: AtomicI64 = AtomicI64::new(0);
        let second = Clock::default().now().as_seconds();
        if LOGGED_AT_SECOND.swap(second, Ordering::Relaxed) != second {
            tracing::warn!(request_id = request::id(), %error, "answering 503");
        }
    }
    if let Error::Duplicate | Error::Internal(_) = error {
        tracing::error!(request_id = request::id(), %error, "answering 500");
    }
    error.message()
}
