use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use jishi_kernel::Result;

use crate::errors;

pub const REQUEST_ID: &str = "x-request-id";

pub fn bearer_token(headers: &HeaderMap) -> Result<&str> {
    let credentials = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let (_, token) = credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .ok_or_else(errors::no_token)?;
    Ok(token.trim())
}
