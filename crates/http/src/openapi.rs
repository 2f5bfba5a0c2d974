//! The OpenAPI document, generated from the handlers, and the page that shows it.

use axum::Router;
use jishi_server::problem::{MEDIA_TYPE, Problem};
use utoipa::OpenApi;
use utoipa::openapi::path::{Operation, ParameterIn};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, RefOr, Response};
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::routes;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Jishi",
        description = "Member profiles, points, posts, shops and flash sales. Ids are decimal strings, times are RFC 3339, \
                       money is whole cents, and errors are RFC 9457 problems with a stable `code`.",
    ),
    components(schemas(Problem))
)]
struct Base;

pub fn document() -> utoipa::openapi::OpenApi {
    let mut document = Base::openapi().merge_from(routes::all().into_openapi());
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("bearer", bearer);
    for item in document.paths.paths.values_mut() {
        let operations = [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete];
        operations.into_iter().flatten().for_each(add_problems);
    }
    document
}

/// The refusals that follow from an operation's shape, so that handlers declare only their own.
fn add_problems(operation: &mut Operation) {
    let parameters = || {
        let declared = operation.parameters.iter().flatten();
        declared
            .filter_map(|parameter| if let RefOr::T(parameter) = parameter { Some(parameter) } else { None })
    };
    let takes = |place: ParameterIn| parameters().any(|parameter| parameter.parameter_in == place);
    let (has_body, is_signed) = (operation.request_body.is_some(), operation.security.is_some());
    let implied = [
        (has_body, "400", "`malformed`: the body is not a JSON object"),
        (is_signed, "401", "`unauthenticated`"),
        (is_signed, "403", "`forbidden`"),
        (takes(ParameterIn::Path), "404", "`not_found`"),
        (parameters().any(|parameter| parameter.name == "If-Match"), "412", "`version_conflict`"),
        (has_body, "413", "`too_large`"),
        (
            parameters().any(|parameter| parameter.name == "Idempotency-Key"),
            "422",
            "`invalid`, with `errors`; or `idempotency_key_reused`",
        ),
        (true, "422", "`invalid`, with `errors`"),
        (true, "429", "`rate_limited`, with `Retry-After`"),
        (true, "503", "`unavailable`, with `Retry-After`. A write's outcome is unknown"),
    ];
    let responses = &mut operation.responses.responses;
    for (_, status, description) in implied.into_iter().filter(|(applies, ..)| *applies) {
        responses.entry(status.to_owned()).or_insert_with(|| Response::new(description).into());
    }
    for (_, response) in responses.iter_mut().filter(|(status, _)| status.as_str() >= "400") {
        if let RefOr::T(response) = response {
            response
                .content
                .insert(MEDIA_TYPE.to_owned(), Content::new(Some(Ref::from_schema_name("Problem"))).into());
        }
    }
}

/// `/openapi.json`, and `/docs` with its assets in the binary.
pub fn pages<S: Clone + Send + Sync + 'static>() -> Router<S> {
    // The page's validator badge would call an outside service.
    let config = Config::default().validator_url("none").use_base_layout();
    SwaggerUi::new("/docs").url("/openapi.json", document()).config(config).into()
}
