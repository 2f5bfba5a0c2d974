//! The operators' console: pages rendered here, which call the same use cases as the API.

// An optimised build lays out nested futures deeper than the default allows.
#![recursion_limit = "256"]

mod browser;
mod form;
mod language;
mod page;
mod pages;
mod sign_in;
mod site;
mod traffic;
mod visit;
mod widgets;

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::response::Redirect;
use axum::routing::get;
use jishi_server::Server;

use self::browser::Browser;
use self::traffic::Traffic;

pub const ROOT: &str = "/console";
const ASSETS: [(&str, &str, &str); 3] = [
    ("/console/console.css", "text/css; charset=utf-8", include_str!("../assets/console.css")),
    ("/console/console.js", "text/javascript; charset=utf-8", include_str!("../assets/console.js")),
    ("/console/icon.svg", "image/svg+xml", include_str!("../assets/icon.svg")),
];

/// The operator's token, if this is a request for a page of the console.
pub fn session(parts: &Parts) -> Option<String> {
    parts.uri.path().starts_with(ROOT).then(|| Browser::of(parts).session())
}

#[expect(clippy::disallowed_methods, reason = "pages are no part of the API")]
pub fn router(app: &Arc<Server>) -> Router<Arc<Server>> {
    let (mut router, traffic) = (Router::new(), Traffic::watch(&app.platform));
    for entry in site::ENTRIES {
        let (app, traffic) = (app.clone(), traffic.clone());
        let answer = move |request: Request| visit::answer(app, traffic, entry, request);
        router = router.route(&format!("{ROOT}{}", entry.path), get(answer.clone()).post(answer));
    }
    for (path, kind, text) in ASSETS {
        // A page names them with a digest of their content.
        let headers = [(CONTENT_TYPE, kind), (CACHE_CONTROL, "max-age=86400")];
        router = router.route(path, get(async move || (headers, text)));
    }
    router.route("/console/", get(async || Redirect::to(ROOT)))
}
