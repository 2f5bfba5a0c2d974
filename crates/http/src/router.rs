use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use jishi_server::problem::{self, Failure};
use jishi_server::{Server, cors};

use crate::observe::{Observer, observe};
use crate::policy::Policies;
use crate::route::Route;
use crate::{errors, openapi, routes};

/// The API and its documents. The console's `pages` are admitted, timed and logged like the API's routes.
#[expect(clippy::disallowed_methods, reason = "the routes of the document are registered here")]
pub fn router(server: &Arc<Server>, pages: Router<Arc<Server>>) -> Router {
    let routes = routes::all();
    let document = openapi::build(&routes);
    let mut api = Router::new();
    let mut policies = Policies::default();
    for Route { method, handler, policy, operation } in routes {
        api = api.route(operation.path, handler);
        policies.insert(operation.path, method, policy);
    }
    let mut router = api
        .merge(pages)
        .fallback(async || Failure(errors::no_route()))
        .method_not_allowed_fallback(async || problem::method_not_allowed())
        .layer(from_fn_with_state(Observer::new(server.clone(), policies), observe));
    if let Some(origins) = &server.settings.cors_origins {
        router = router.layer(cors::layer(origins.clone()));
    }
    router.merge(openapi::pages(document)).with_state(server.clone())
}

/// The OpenAPI document.
pub fn document() -> serde_json::Value {
    openapi::build(&routes::all())
}

/// The names that two different types have in the document. A test checks that there are none.
pub fn clashing_schema_names() -> Vec<String> {
    Vec::from_iter(openapi::Schemas::of(&routes::all()).clashes)
}
