//! Names, times and logs every request. Both go by the route's template, so no id or query gets into either.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use jishi_platform::metrics::{Histogram, Metrics, SECONDS};
use jishi_platform::request::{self, Who};
use jishi_server::Server;
use jishi_server::headers::REQUEST_ID;
use parking_lot::RwLock;

use super::admit;

const METHODS: [&str; 7] = ["GET", "POST", "PATCH", "PUT", "DELETE", "HEAD", "OPTIONS"];

type Labels = (&'static str, StatusCode, Who);

/// The series of each route, found without building their labels.
#[derive(Default)]
pub struct Timings(RwLock<HashMap<String, Vec<(Labels, Histogram)>>>);

impl Timings {
    fn record(&self, metrics: &Metrics, route: &str, wanted: Labels, seconds: f64) {
        if let Some((_, histogram)) =
            self.0.read().get(route).and_then(|series| series.iter().find(|(labels, _)| *labels == wanted))
        {
            return histogram.observe(seconds);
        }
        let (method, status, caller) = (wanted.0, wanted.1.as_str(), wanted.2.to_string());
        let labels = [("route", route), ("method", method), ("status", status), ("caller", &caller)];
        let histogram =
            metrics.histogram("http_request_seconds", "Time to answer", &labels, || Histogram::new(SECONDS));
        histogram.observe(seconds);
        self.0.write().entry(route.to_owned()).or_default().push((wanted, histogram));
    }
}

pub async fn observe(
    State((app, timings)): State<(Arc<Server>, Arc<Timings>)>,
    request: Request,
    next: Next,
) -> Response {
    let started = Instant::now();
    let route = request.extensions().get::<MatchedPath>().cloned();
    let route = route.as_ref().map_or("unknown", MatchedPath::as_str);
    // A client can make up methods, but not labels.
    let method = METHODS.into_iter().find(|known| *known == request.method()).unwrap_or("other");
    let mut response = admit::admit(&app, route, request, next).await;
    let (status, caller, request_id) = (response.status(), request::caller(), request::id());
    let seconds = started.elapsed().as_secs_f64();
    timings.record(&app.platform.metrics, route, (method, status, caller), seconds);
    if app.settings.has_access_log {
        let (status, ms) = (status.as_u16(), (seconds * 1e4).round() / 10.0);
        tracing::info!(request_id, method, route, status, %caller, ms, "answered");
    }
    if let Some(Ok(id)) = request_id.map(HeaderValue::try_from) {
        response.headers_mut().insert(REQUEST_ID, id);
    }
    response
}
