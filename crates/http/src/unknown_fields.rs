//! A route that takes no query, or no body, refuses the fields of one as any other route refuses an unknown field.
//!
//! What each route takes is read from the OpenAPI document, so a new route cannot forget it.

use std::collections::HashMap;
use std::sync::LazyLock;

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequestParts, Request};
use axum::http::Method;
use jishi_kernel::input::{Problems, Unknown};
use jishi_server::Server;
use jishi_server::body::{MAX_BODY_BYTES, whole_body};
use utoipa::openapi::RefOr;
use utoipa::openapi::path::{Operation, ParameterIn};

use super::extract::Query;
use super::{Result, errors, routes};

#[derive(Clone, Copy)]
struct Inputs {
    takes_query: bool,
    takes_body: bool,
}

static INPUTS: LazyLock<HashMap<String, Vec<(Method, Inputs)>>> = LazyLock::new(|| {
    let paths = routes::all().into_openapi().paths.paths.into_iter();
    let api = paths.filter(|(path, _)| path.starts_with("/v1/"));
    api.map(|(path, item)| {
        let operations = [
            (Method::HEAD, item.get.clone()),
            (Method::GET, item.get),
            (Method::POST, item.post),
            (Method::PUT, item.put),
            (Method::PATCH, item.patch),
            (Method::DELETE, item.delete),
        ];
        let inputs =
            operations.into_iter().filter_map(|(method, operation)| Some((method, Inputs::of(&operation?))));
        (path, inputs.collect())
    })
    .collect()
});

impl Inputs {
    fn of(operation: &Operation) -> Self {
        let mut parameters = operation.parameters.iter().flatten();
        let has_query = parameters
            .any(|parameter| matches!(parameter, RefOr::T(parameter) if parameter.parameter_in == ParameterIn::Query));
        let takes_body = operation.request_body.is_some();
        // CDNs and image components add parameters of their own to the URL of a file.
        let is_file = !takes_body && operation.tags.iter().flatten().any(|tag| tag == "media");
        Self { takes_query: has_query || is_file, takes_body }
    }

    fn find(route: &str, method: &Method) -> Option<Self> {
        INPUTS.get(route)?.iter().find(|(known, _)| known == method).map(|(_, inputs)| *inputs)
    }
}

/// Whether `request` has a query or a body that its route does not read. Most have neither, and cost nothing.
pub fn has_unread_input(route: &str, request: &Request) -> bool {
    let has_query = request.uri().query().is_some();
    let has_body = !request.body().is_end_stream();
    (has_query || has_body)
        && Inputs::find(route, request.method())
            .is_some_and(|inputs| (has_query && !inputs.takes_query) || (has_body && !inputs.takes_body))
}

/// Gives the request back if that input has no field, as the `{}` that many clients send with every `POST`.
pub async fn refuse_unread_fields(app: &Server, route: &str, request: Request) -> Result<Request> {
    let Some(inputs) = Inputs::find(route, request.method()) else { return Ok(request) };
    let (mut parts, mut body) = request.into_parts();
    let mut problems = Problems::default();
    if !inputs.takes_query {
        let Query(unknown) = Query::<Unknown>::from_request_parts(&mut parts, &()).await?;
        problems.add_unknown(&unknown);
    }
    if !inputs.takes_body {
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
