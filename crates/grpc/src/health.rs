//! The standard health service. Like `/readyz`, it says whether the database answers.

use std::sync::Arc;
use std::time::Duration;

use jishi_server::Server;
use tonic_health::ServingStatus;
use tonic_health::pb::health_server::{Health, HealthServer};

use crate::v1::{
    event_service_server, payment_service_server, points_service_server, profile_service_server,
};

const CHECK_INTERVAL: Duration = Duration::from_secs(2);
/// The empty name is the server as a whole.
const SERVICES: [&str; 5] = [
    "",
    event_service_server::SERVICE_NAME,
    payment_service_server::SERVICE_NAME,
    points_service_server::SERVICE_NAME,
    profile_service_server::SERVICE_NAME,
];

pub fn service(app: &Arc<Server>) -> HealthServer<impl Health + use<>> {
    let (reporter, service) = tonic_health::server::health_reporter();
    let app = app.clone();
    tokio::spawn(async move {
        let mut reported = None;
        let mut is_ready = true;
        loop {
            if reported.replace(is_ready) != Some(is_ready) {
                let status = if is_ready { ServingStatus::Serving } else { ServingStatus::NotServing };
                for name in SERVICES {
                    reporter.set_service_status(name, status).await;
                }
            }
            if app.stopping.is_cancelled() && !is_ready {
                return;
            }
            let is_stopping = tokio::time::timeout(CHECK_INTERVAL, app.stopping.cancelled()).await.is_ok();
            is_ready = !is_stopping && app.platform.db.ping().await.is_ok();
        }
    });
    service
}
