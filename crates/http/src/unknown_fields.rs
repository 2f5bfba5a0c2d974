//! A route that takes no query, or no body, refuses the fields of one as any other route refuses an unknown field.
//!
//! The route's policy follows from its handler's arguments, so a new route cannot forget this.

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequestParts, Request};
use jishi_kernel::input::{Problems, Unknown};
use jishi_server::Server;
use jishi_server::body::{MAX_BODY_BYTES, whole_body};

use crate::extract::Query;
use crate::policy::Policy;
use crate::{Result, errors};

/// Whether `request` has a query or a body that its route does not read.
pub fn has_unread_input(policy: Policy, request: &Request) -> bool {
    (policy.refuses_query && request.uri().query().is_some())
        || (policy.refuses_body && !request.body().is_end_stream())
}

/// Gives the request back if that input has no field, as the `{}` that many clients send with every `POST`.
pub async fn refuse_unread_fields(app: &Server, policy: Policy, request: Request) -> Result<Request> {
    let (mut parts, mut body) = request.into_parts();
    let mut problems = Problems::default();
    if policy.refuses_query {
        let Query(unknown) = Query::<Unknown>::from_request_parts(&mut parts, &()).await?;
        problems.add_unknown(&unknown);
    }
    if policy.refuses_body {
        let request = Request::from_parts(parts.clone(), std::mem::replace(&mut body, Body::empty()));
        problems.add_unknown(&fields_of(&whole_body(request, app, MAX_BODY_BYTES).await?)?);
    }
    problems.finish()?;
    Ok(Request::from_parts(parts, body))
}

fn fields_of(body: &[u8]) -> jishi_kernel::Result<Unknown> {
    if body.trim_ascii().is_empty() {
        return Ok(Unknown::default());
    }
    let fields = serde_json::from_slice::<Option<Unknown>>(body);
    fields.map(Option::unwrap_or_default).map_err(|_| errors::unexpected_body())
}
