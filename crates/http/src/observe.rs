//! Times and logs every request, by its route's template, so that no id or query gets into the metrics or the log.

use std::sync::OnceLock;
use std::time::Duration;

use axum::http::{Method, StatusCode};
use jishi_platform::metrics::{Histogram, Metrics, SECONDS};
use jishi_platform::request::{self, CallerKind};
use jishi_server::Server;

const METHODS: [&str; 7] = ["GET", "POST", "PATCH", "PUT", "DELETE", "HEAD", "OPTIONS"];

#[derive(Clone, Copy, PartialEq)]
struct Labels {
    method: &'static str,
    status: StatusCode,
    caller: CallerKind,
}

/// A list that only grows, so reading it takes no lock.
struct Series {
    labels: Labels,
    histogram: Histogram,
    next: OnceLock<Box<Series>>,
}

/// Observes the requests of one template.
pub struct Observer {
    route: String,
    /// Kept here, so that a histogram is found without formatting its labels.
    first_series: OnceLock<Box<Series>>,
}

impl Observer {
    pub fn new(route: &str) -> Self {
        Self { route: route.to_owned(), first_series: OnceLock::new() }
    }

    pub fn record(&self, app: &Server, method: &Method, status: StatusCode, elapsed: Duration) {
        // A method that a client made up must not become a new label.
        let method = METHODS.into_iter().find(|known| *known == method.as_str()).unwrap_or("other");
        let caller = request::caller();
        let seconds = elapsed.as_secs_f64();
        self.histogram(&app.platform.metrics, Labels { method, status, caller }).observe(seconds);
        if app.settings.has_access_log {
            let ms = (seconds * 1e4).round() / 10.0;
            let route = self.route.as_str();
            tracing::info!(request_id = request::id(), method, route, status = status.as_u16(), %caller, ms, "answered");
        }
    }

    fn histogram(&self, metrics: &Metrics, wanted: Labels) -> &Histogram {
        let mut next = &self.first_series;
        loop {
            let series = next.get_or_init(|| Box::new(self.new_series(metrics, wanted)));
            if series.labels == wanted {
                return &series.histogram;
            }
            next = &series.next;
        }
    }

    fn new_series(&self, metrics: &Metrics, labels: Labels) -> Series {
        let caller = labels.caller.to_string();
        let texts = [
            ("route", self.route.as_str()),
            ("method", labels.method),
            ("status", labels.status.as_str()),
            ("caller", &caller),
        ];
        let histogram =
            metrics.histogram("http_request_seconds", "Time to answer", &texts, || Histogram::new(SECONDS));
        Series { labels, histogram, next: OnceLock::new() }
    }
}
