use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use jishi_kernel::{Error, Result};

pub const REQUEST_ID: &str = "x-request-id";

pub fn bearer_token(headers: &HeaderMap) -> Result<&str> {
    let credentials = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let (_, token) = credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .ok_or(Error::Unauthenticated("send a token, as Authorization: Bearer TOKEN".into()))?;
    Ok(token.trim())
}
