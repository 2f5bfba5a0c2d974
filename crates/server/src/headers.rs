use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, HeaderName, Method, Request};
use jishi_kernel::Result;

use crate::errors;

pub static REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
static METHOD_OVERRIDE: HeaderName = HeaderName::from_static("x-http-method-override");

pub fn bearer_token(headers: &HeaderMap) -> Result<&str> {
    optional_bearer_token(headers).ok_or_else(errors::no_token)
}

pub fn optional_bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = str::from_utf8(headers.get(AUTHORIZATION)?.as_bytes()).ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim_ascii())
}

/// A mini-program cannot send `PATCH`, so it sends `POST` with a header. Any other override is refused, since
/// ignoring it would do something that the caller did not ask for.
pub(crate) fn override_method<B>(request: &mut Request<B>) -> Result<()> {
    let Some(wanted) = request.headers().get(&METHOD_OVERRIDE) else { return Ok(()) };
    if request.method() != Method::POST || !wanted.as_bytes().eq_ignore_ascii_case(b"PATCH") {
        return Err(errors::wrong_method_override());
    }
    *request.method_mut() = Method::PATCH;
    Ok(())
}
