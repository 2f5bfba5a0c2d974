use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use jishi_server::problem::{self, Failure};
use jishi_server::{Server, cors};

use crate::observe::{Timings, observe};
use crate::{errors, openapi, routes};

/// The API and its documents. The console's `pages` are admitted, timed and logged like the API's routes.
pub fn router(server: &Arc<Server>, pages: Router<Arc<Server>>) -> Router {
    let (api, _) = routes::all().split_for_parts();
    let mut router = api
        .merge(pages)
        .fallback(async || Failure(errors::no_route()))
        .method_not_allowed_fallback(async || problem::method_not_allowed())
        .layer(from_fn_with_state((server.clone(), Arc::<Timings>::default()), observe));
    if let Some(origins) = &server.settings.cors_origins {
        router = router.layer(cors::layer(origins.clone()));
    }
    router.merge(openapi::pages()).with_state(server.clone())
}
