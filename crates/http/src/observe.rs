//! Times and logs every request, by its route's template, so that no id or query gets into the metrics or the log.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use jishi_platform::metrics::{Histogram, Metrics, SECONDS};
use jishi_platform::request::{self, CallerKind};
use jishi_server::Server;
use jishi_server::headers::REQUEST_ID;
use parking_lot::RwLock;

use crate::admission::run_if_admitted;
use crate::policy::Policies;

const METHODS: [&str; 7] = ["GET", "POST", "PATCH", "PUT", "DELETE", "HEAD", "OPTIONS"];

#[derive(Clone, Copy, PartialEq)]
struct Labels {
    method: &'static str,
    status: StatusCode,
    caller: CallerKind,
}

/// The histograms of each route, found without formatting their labels.
#[derive(Default)]
struct Timings(RwLock<HashMap<String, Vec<(Labels, Histogram)>>>);

impl Timings {
    fn record(&self, metrics: &Metrics, route: &str, wanted: Labels, seconds: f64) {
        if let Some((_, histogram)) =
            self.0.read().get(route).and_then(|series| series.iter().find(|(labels, _)| *labels == wanted))
        {
            return histogram.observe(seconds);
        }
        let caller = wanted.caller.to_string();
        let labels = [
            ("route", route),
            ("method", wanted.method),
            ("status", wanted.status.as_str()),
            ("caller", &caller),
        ];
        let histogram =
            metrics.histogram("http_request_seconds", "Time to answer", &labels, || Histogram::new(SECONDS));
        histogram.observe(seconds);
        self.0.write().entry(route.to_owned()).or_default().push((wanted, histogram));
    }
}

/// The state of [`observe`].
pub struct Observer {
    app: Arc<Server>,
    policies: Policies,
    timings: Timings,
}

impl Observer {
    pub fn new(app: Arc<Server>, policies: Policies) -> Arc<Self> {
        Arc::new(Self { app, policies, timings: Timings::default() })
    }
}

pub async fn observe(State(observer): State<Arc<Observer>>, request: Request, next: Next) -> Response {
    let Observer { app, policies, timings } = &*observer;
    let started = Instant::now();
    let route = request.extensions().get::<MatchedPath>().cloned();
    let route = route.as_ref().map_or("unknown", MatchedPath::as_str);
    // A method that a client made up must not become a new label.
    let method = METHODS.into_iter().find(|known| *known == request.method()).unwrap_or("other");
    let policy = policies.find(route, request.method());
    let mut response = run_if_admitted(app, policy, request, next).await.into_response();

    let status = response.status();
    let caller = request::caller();
    let request_id = request::id();
    let seconds = started.elapsed().as_secs_f64();
    timings.record(&app.platform.metrics, route, Labels { method, status, caller }, seconds);
    if app.settings.has_access_log {
        let ms = (seconds * 1e4).round() / 10.0;
        tracing::info!(request_id, method, route, status = status.as_u16(), %caller, ms, "answered");
    }
    if let Some(Ok(id)) = request_id.map(HeaderValue::try_from) {
        response.headers_mut().insert(REQUEST_ID, id);
    }
    response
}
