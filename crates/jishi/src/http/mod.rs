//! The HTTP API, and the port that it shares with gRPC.

pub mod address;
pub(crate) mod admit;
mod body;
mod connections;
mod cors;
mod creation;
pub(crate) mod extract;
mod load;
pub(crate) mod observe;
mod openapi;
pub(crate) mod problem;
pub(crate) mod reply;
mod routes;
mod unknown_fields;

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::middleware::from_fn_with_state;
use ipnet::IpNet;
use jishi_app::App;
use jishi_kernel::Error;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

pub use self::connections::{Limits, bind};
pub use self::cors::Origins;
pub use self::load::Capacity;
use self::load::Load;
pub use self::openapi::document;
use self::problem::Failure;

const DRAIN_LIMIT: Duration = Duration::from_secs(10);

pub struct Settings {
    pub trusted_proxies: Vec<IpNet>,
    pub cors_origins: Option<Origins>,
    pub has_access_log: bool,
    pub limits: Limits,
    pub capacity: Capacity,
}

/// What every handler has.
pub(crate) struct Served {
    app: Arc<App>,
    pub settings: Settings,
    pub load: Load,
    timings: observe::Timings,
    /// Ends the streams, which would otherwise hold up a stop.
    pub stopping: CancellationToken,
}

impl Deref for Served {
    type Target = App;

    fn deref(&self) -> &App {
        &self.app
    }
}

type State = axum::extract::State<Arc<Served>>;
type Result<T> = std::result::Result<T, Failure>;

/// Serves until `stop`, answers the requests under way, and closes the app.
pub async fn serve(app: Arc<App>, settings: Settings, listener: TcpListener, stop: impl Future<Output = ()>) {
    let stopping = CancellationToken::new();
    let load = Load::start(&app.platform, settings.limits.connections, settings.capacity);
    let served =
        Served { app: app.clone(), settings, load, timings: Default::default(), stopping: stopping.clone() };
    let served = Arc::new(served);
    let deadline = async {
        stop.await;
        tracing::info!("stopping: finishing what was accepted");
        stopping.cancel();
        tokio::time::sleep(DRAIN_LIMIT).await;
    };
    tokio::select! {
        () = connections::accept(served.clone(), listener, router(served)) => {}
        () = deadline => tracing::warn!("some requests did not finish in time and were cut off"),
    }
    app.platform.close().await;
}

fn router(app: Arc<Served>) -> Router {
    let (api, _) = routes::all().split_for_parts();
    let api = api
        .merge(crate::console::router(&app))
        .fallback(async || Failure(Error::NotFound("route; /docs lists them")))
        .method_not_allowed_fallback(async || problem::method_not_allowed())
        .layer(from_fn_with_state(app.clone(), observe::observe));
    app.settings
        .cors_origins
        .clone()
        .into_iter()
        .fold(api, |api, origins| api.layer(cors::layer(origins)))
        .merge(openapi::pages())
        .with_state(app.clone())
        .merge(crate::grpc::router(app))
}
