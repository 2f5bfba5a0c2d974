use jishi_kernel::Permission;

use crate::extract::Signed;
use crate::reply::OpenMetrics;
use crate::route::{Route, route, tagged};
use crate::{Result, State};

pub fn routes() -> Vec<Route> {
    tagged("operations", [health, readiness, metrics])
}

/// Whether the process is alive
#[route(GET, "/healthz", probe)]
async fn health() -> &'static str {
    "ok\n"
}

/// Whether the database answers; Redis need not
#[route(GET, "/readyz", probe)]
async fn readiness(app: State) -> Result<&'static str> {
    app.platform.db.ping().await?;
    Ok("ok\n")
}

/// Metrics for Prometheus
#[route(GET, "/metrics", probe)]
async fn metrics(app: State, Signed(actor): Signed) -> Result<OpenMetrics> {
    actor.caller.require(Permission::ReadMetrics)?;
    Ok(OpenMetrics(app.platform.metrics.render()?))
}
