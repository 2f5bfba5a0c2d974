//! Assembles the document, and serves it.

use axum::Router;
use serde_json::{Value, json};
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::refusals;
use super::schemas::Schemas;
use crate::operation::Operation;
use crate::route::Route;

const DESCRIPTION: &str = "Member profiles, points, posts, shops and flash sales. Ids are decimal strings, times are \
                           RFC 3339, money is whole cents, and errors are RFC 9457 problems with a stable `code`. \
                           With `Accept-Language: zh`, their texts are Chinese.";

pub fn build(routes: &[Route]) -> Value {
    let schemas = Schemas::of(routes);
    let mut paths = json!({});
    for Route { method, operation, .. } in routes {
        paths[operation.path][method.as_str().to_lowercase()] = operation_json(operation, &schemas);
    }
    let license = env!("CARGO_PKG_LICENSE");
    let mut document = json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Jishi",
            "description": DESCRIPTION,
            "license": {"name": license, "identifier": license},
            "version": env!("CARGO_PKG_VERSION"),
        },
        "components": {"securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}}},
    });
    document["paths"] = paths;
    document["components"]["schemas"] = schemas.by_name.into();
    document
}

fn operation_json(operation: &Operation, schemas: &Schemas) -> Value {
    let mut json =
        json!({"operationId": operation.id, "tags": [operation.tag], "summary": operation.summary});
    json["responses"] = refusals::with_replies(operation).into();
    if !operation.description.is_empty() {
        json["description"] = json!(operation.description);
    }
    if !operation.parameters.is_empty() {
        let mut parameters = operation.parameters.clone();
        // A generated method takes its arguments in this order.
        parameters.sort_by_key(|parameter| parameter["in"] != "path");
        for parameter in &mut parameters {
            schemas.replace_with_reference(&mut parameter["schema"]);
        }
        json["parameters"] = parameters.into();
    }
    if let Some(body) = &operation.request_body {
        json["requestBody"] = body.clone();
    }
    if let Some(security) = &operation.security {
        json["security"] = security.clone();
    }
    json
}

/// `/openapi.json`, and `/docs` with its assets in the binary.
pub fn pages<S: Clone + Send + Sync + 'static>(document: Value) -> Router<S> {
    // The page's validator badge would call an outside service.
    let config = Config::default().validator_url("none").use_base_layout();
    SwaggerUi::new("/docs").external_url_unchecked("/openapi.json", document).config(config).into()
}
