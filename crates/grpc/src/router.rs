use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::middleware::from_fn_with_state;
use axum::response::IntoResponse;
use jishi_server::Server;
use tonic::server::NamedService;
use tower::Service;

use crate::admission::{MAX_STANDARD_MESSAGE_BYTES, admit_call, admit_probe};
use crate::api::Api;
use crate::stream_limit::StreamLimit;
use crate::v1::event_service_server::EventServiceServer;
use crate::v1::payment_service_server::PaymentServiceServer;
use crate::v1::points_service_server::PointsServiceServer;
use crate::v1::profile_service_server::ProfileServiceServer;
use crate::{DESCRIPTORS, health};

fn mount<S>(service: S) -> Router
where
    S: NamedService + Clone + Send + Sync + 'static,
    S: Service<Request, Error = Infallible, Response: IntoResponse, Future: Send + 'static>,
{
    Router::new().route_service(&format!("/{}/{{method}}", S::NAME), service)
}

pub fn router(app: Arc<Server>) -> Router {
    let api = Api { app: app.clone(), streams: StreamLimit::default() };
    let reflection = || {
        let builder =
            tonic_reflection::server::Builder::configure().register_encoded_file_descriptor_set(DESCRIPTORS);
        builder.register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let current = reflection().build_v1().expect("the build made the descriptors");
    // Many tools still ask by the older name.
    let older = reflection().build_v1alpha().expect("the build made the descriptors");
    Router::new()
        .merge(mount(ProfileServiceServer::new(api.clone())))
        .merge(mount(PointsServiceServer::new(api.clone())))
        .merge(mount(PaymentServiceServer::new(api.clone())))
        .merge(mount(EventServiceServer::new(api)))
        .route_layer(from_fn_with_state(app.clone(), admit_call))
        .merge(mount(health::service(&app)).route_layer(from_fn_with_state(app, admit_probe)))
        .merge(mount(current.max_decoding_message_size(MAX_STANDARD_MESSAGE_BYTES)))
        .merge(mount(older.max_decoding_message_size(MAX_STANDARD_MESSAGE_BYTES)))
}
