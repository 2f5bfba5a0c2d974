//! A route that takes no query, or no body, refuses the fields of one as any other route refuses an unknown field.
//!
//! The route's policy follows from its handler's arguments, so a new route cannot forget this.

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequestParts, Request};
use axum::http::request::Parts;
use jishi_kernel::input::{Problems, Unknown};
use jishi_server::Server;
use jishi_server::body::{MAX_BODY_BYTES, whole_body};

use crate::extract::Query;
use crate::policy::Policy;
use crate::{Result, errors};

/// Input that has no field passes, as the `{}` that many clients send with every `POST`.
pub async fn refuse_unread_fields(
    app: &Server,
    policy: Policy,
    parts: &mut Parts,
    body: &mut Body,
) -> Result<()> {
    let mut problems = Problems::default();
    if policy.refuses_query && parts.uri.query().is_some() {
        let Query(unknown) = Query::<Unknown>::from_request_parts(parts, &()).await?;
        problems.add_unknown(&unknown);
    }
    if policy.refuses_body && !body.is_end_stream() {
        let request = Request::from_parts(parts.clone(), std::mem::take(body));
        // Boxed, so that a request without a body does not pay for moving its large state.
        problems.add_unknown(&fields_of(&Box::pin(whole_body(request, app, MAX_BODY_BYTES)).await?)?);
    }
    Ok(problems.finish()?)
}

fn fields_of(body: &[u8]) -> jishi_kernel::Result<Unknown> {
    if body.trim_ascii().is_empty() {
        return Ok(Unknown::default());
    }
    let fields = serde_json::from_slice::<Option<Unknown>>(body);
    fields.map(Option::unwrap_or_default).map_err(|_| errors::unexpected_body())
}
