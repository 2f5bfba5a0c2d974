use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use jishi_kernel::Permission;
use utoipa_axum::routes;

use super::Routes;
use crate::extract::Signed;
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default().routes(routes!(health)).routes(routes!(readiness)).routes(routes!(metrics))
}

/// Whether the process is alive
#[utoipa::path(get, path = "/healthz", tag = "operations", responses((status = 200, description = "Alive", body = String)))]
async fn health() -> &'static str {
    "ok\n"
}

/// Whether the database answers; Redis need not
#[utoipa::path(get, path = "/readyz", tag = "operations", responses((status = 200, description = "Ready", body = String)))]
async fn readiness(app: State) -> Result<&'static str> {
    app.platform.db.ping().await?;
    Ok("ok\n")
}

/// Metrics for Prometheus
#[utoipa::path(
    get, path = "/metrics", tag = "operations", security(("bearer" = [])),
    responses((status = 200, description = "OpenMetrics text", body = String, content_type = "application/openmetrics-text")),
)]
async fn metrics(app: State, Signed(actor): Signed) -> Result<impl IntoResponse> {
    actor.caller.require(Permission::ReadMetrics)?;
    Ok((
        [(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        app.platform.metrics.render()?,
    ))
}
