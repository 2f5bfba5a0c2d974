//! Accepting connections, and bounding how many there are and how slow they may be.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::{ConnectInfo, Request};
use axum::http::header::CONNECTION;
use axum::routing::get;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use jishi_platform::Platform;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use tokio_io_timeout::TimeoutStream;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::Service;

use super::load::Bound;
use super::problem::Failure;

/// A flash sale's crowd connects all at once.
const BACKLOG: u32 = 4096;
const MAX_HEAD_BYTES: usize = 64 * 1024;
/// How many connections past the limit are being told so at a time. Further ones are closed.
const MAX_TURNED_AWAY: usize = 256;
const TURNED_AWAY_WITHIN: Duration = Duration::from_secs(1);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub struct Limits {
    pub connections: i64,
    /// For a connection's first request to arrive, and for any JSON body.
    pub client_timeout: Duration,
    /// For each later request to arrive, and for a client that stops reading.
    pub idle_timeout: Duration,
}

pub fn bind(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // So that a restart need not wait for the old connections to time out.
    #[cfg(unix)]
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

pub(super) struct Connections {
    limits: Limits,
    protocols: Builder<TokioExecutor>,
    open: Bound,
    turning_away: Semaphore,
    stopping: CancellationToken,
}

impl Connections {
    pub fn new(platform: &Platform, limits: Limits, stopping: CancellationToken) -> Arc<Self> {
        let mut protocols = Builder::new(TokioExecutor::new());
        protocols
            .http1()
            .timer(TokioTimer::new())
            .header_read_timeout(limits.idle_timeout)
            .max_buf_size(MAX_HEAD_BYTES);
        protocols.http2().timer(TokioTimer::new()).keep_alive_interval(limits.idle_timeout);
        let open = Bound::new(platform, "connections", limits.connections);
        Arc::new(Self { limits, protocols, open, turning_away: Semaphore::new(MAX_TURNED_AWAY), stopping })
    }

    /// Returns after the stop, once every connection has had its answers.
    pub async fn accept(self: Arc<Self>, listener: TcpListener, router: Router) {
        let (tasks, full_house) = (TaskTracker::new(), self.full_house());
        while let Some(accepted) = self.stopping.run_until_cancelled(listener.accept()).await {
            let Ok((stream, peer)) =
                accepted.inspect_err(|error| tracing::warn!(%error, "cannot accept a connection"))
            else {
                tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
                continue;
            };
            let (this, is_let_in) = (self.clone(), self.open.take(1).is_ok());
            let router = if is_let_in { router.clone() } else { full_house.clone() };
            tasks.spawn(async move {
                if is_let_in {
                    let _place = Place(&this.open);
                    this.converse(stream, peer, router).await;
                } else if let Ok(_turn) = this.turning_away.try_acquire() {
                    let _ =
                        tokio::time::timeout(TURNED_AWAY_WITHIN, this.converse(stream, peer, router)).await;
                }
            });
        }
        drop(listener);
        tasks.close();
        tasks.wait().await;
    }

    /// A full instance is still alive, and must not be restarted for it.
    #[expect(clippy::disallowed_methods, reason = "it stands in for the API's own route")]
    fn full_house(&self) -> Router {
        let (refusal, close) = (self.open.refusal(), [(CONNECTION, "close")]);
        let alive = (close.clone(), "ok\n");
        Router::new()
            .route("/healthz", get(async move || alive))
            .fallback(async move || (close, Failure(refusal)))
    }

    async fn converse(&self, stream: TcpStream, peer: SocketAddr, router: Router) {
        let _ = stream.set_nodelay(true);
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(self.limits.idle_timeout));
        let has_asked = Arc::new(AtomicBool::new(false));
        let asked = has_asked.clone();
        let service = service_fn(move |mut request: Request<Incoming>| {
            asked.store(true, Ordering::Relaxed);
            request.extensions_mut().insert(ConnectInfo(peer));
            router.clone().call(request.map(Body::new))
        });
        let mut conversation = pin!(self.protocols.serve_connection(TokioIo::new(Box::pin(stream)), service));
        let silent = async {
            tokio::time::sleep(self.limits.client_timeout).await;
            if has_asked.load(Ordering::Relaxed) {
                std::future::pending::<()>().await;
            }
        };
        // A token of its own, since looking at one takes its lock.
        let stopping = self.stopping.child_token();
        tokio::select! {
            biased;
            _ = &mut conversation => return,
            () = silent => return,
            () = stopping.cancelled() => conversation.as_mut().graceful_shutdown(),
        }
        let _ = conversation.await;
    }
}

/// Given back also if a handler panics.
struct Place<'a>(&'a Bound);

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.0.give_back(1);
    }
}
