use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use jishi_kernel::boxed;
use tokio::net::TcpListener;

use crate::connections;
use crate::routing::Dispatcher;
use crate::server::Server;

const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);

/// Serves until `stop`, answers the requests under way, and closes the app.
#[boxed]
pub async fn serve(
    server: Arc<Server>,
    dispatcher: Arc<dyn Dispatcher>,
    listener: TcpListener,
    stop: BoxFuture<'_, ()>,
) {
    let deadline = async {
        stop.await;
        tracing::info!("stopping: finishing what was accepted");
        server.stopping.cancel();
        tokio::time::sleep(DRAIN_TIMEOUT).await;
    };
    tokio::select! {
        () = connections::accept(server.clone(), listener, dispatcher) => {}
        () = deadline => tracing::warn!("some requests did not finish in time and were cut off"),
    }
    server.platform.close().await;
}
