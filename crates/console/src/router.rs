//! Connects the pages and the assets to the server.

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::response::Redirect;
use axum::routing::get;
use jishi_server::Server;

use crate::assets::{ASSETS, Asset};
use crate::browser::Browser;
use crate::handler;
use crate::site::{BUILDERS, ROUTES};
use crate::traffic::Traffic;
use crate::urls::ROOT;

/// The operator's token, if this is a request for a page of the console.
pub fn session(parts: &Parts) -> Option<String> {
    parts.uri.path().starts_with(ROOT).then(|| Browser::of(parts).session())
}

#[expect(clippy::disallowed_methods, reason = "pages are no part of the API")]
pub fn router(server: &Arc<Server>) -> Router<Arc<Server>> {
    let mut router = Router::new();
    let traffic = Traffic::watch(&server.platform);
    for (route, &build) in ROUTES.iter().zip(BUILDERS) {
        let server = server.clone();
        let traffic = traffic.clone();
        let handle = move |request: Request| handler::handle(server, traffic, route, build, request);
        router = router.route(&format!("{ROOT}{}", route.path), get(handle.clone()).post(handle));
    }
    for Asset { path, content_type, content } in ASSETS {
        let headers = [(CONTENT_TYPE, content_type), (CACHE_CONTROL, "max-age=86400")];
        router = router.route(path, get(async move || (headers, content)));
    }
    router.route("/console/", get(async || Redirect::to(ROOT)))
}
