//! Request headers.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::header::IF_MATCH;
use axum::http::request::Parts;
use jishi_kernel::Precondition;
use jishi_kernel::input::Field;
use jishi_platform::idempotency::{HEADER, MAX_KEY_CHARS};
use serde_json::json;

use crate::errors;
use crate::operation::{Input, Operation};

impl Input for HeaderMap {
    fn describe(_: &mut Operation) {}
}

pub struct IfMatch(pub Precondition);

impl<S: Send + Sync> FromRequestParts<S> for IfMatch {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let headers = parts.headers.get_all(IF_MATCH).iter();
        let tags: Vec<_> =
            headers.flat_map(|value| value.to_str().unwrap_or_default().split(',')).map(str::trim).collect();
        if tags.is_empty() || tags.contains(&"*") {
            return Ok(Self(Precondition::Any));
        }
        // A proxy that compresses a reply makes its tag weak, but the version is still exact.
        let version = |tag: &&str| tag.trim_start_matches("W/").trim_matches('"').parse().ok();
        Ok(Self(Precondition::OneOf(tags.iter().filter_map(version).collect())))
    }
}

impl Input for IfMatch {
    fn describe(operation: &mut Operation) {
        operation.add_header_parameter("If-Match", "The ETag that the edit is based on.");
    }
}

/// A key that the use case stores with what it makes, and never forgets.
pub struct IdempotencyKey<const IS_REQUIRED: bool = true>(pub Field<String>);
pub type OptionalIdempotencyKey = IdempotencyKey<false>;

impl<S: Send + Sync, const IS_REQUIRED: bool> FromRequestParts<S> for IdempotencyKey<IS_REQUIRED> {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self(match Vec::from_iter(parts.headers.get_all("idempotency-key"))[..] {
            [] => Field::Absent,
            [key] => str::from_utf8(key.as_bytes())
                .map_or_else(|_| Field::Bad(errors::not_utf8()), |key| Field::Set(key.into())),
            _ => Field::Bad(errors::repeated()),
        }))
    }
}

impl<const IS_REQUIRED: bool> Input for IdempotencyKey<IS_REQUIRED> {
    fn describe(operation: &mut Operation) {
        describe_idempotency_key(operation, "Names this write among the member's, for good.", IS_REQUIRED);
    }
}

pub fn describe_idempotency_key(operation: &mut Operation, description: &str, is_required: bool) {
    let parameter = operation.add_header_parameter(HEADER, description);
    parameter["required"] = json!(is_required);
    parameter["schema"] = json!({"type": "string", "minLength": 1, "maxLength": MAX_KEY_CHARS});
}
