use std::sync::Arc;

use jishi_app::App;
use jishi_server::{Server, Settings};
use tokio::net::TcpListener;

/// Serves the HTTP API, the console and gRPC on one port until `stop`.
pub async fn serve(
    app: Arc<App>,
    settings: Settings,
    listener: TcpListener,
    stop: impl Future<Output = ()> + Send,
) {
    let server = Server::new(app, settings, jishi_console::session);
    let pages = jishi_console::endpoints(&server);
    let router = jishi_http::router(&server, pages, jishi_grpc::router(server.clone()));
    jishi_server::serve(server, router, listener, Box::pin(stop)).await;
}
