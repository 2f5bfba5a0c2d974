//! Accepts connections, and bounds how many there are.

mod activity;
mod chunks;
mod connection;
mod http2_gate;
mod pacing;
mod read_turns;
mod socket;
mod streams;
mod unread;
mod unsent;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use hyper_util::rt::TokioTimer;
use hyper_util::server::conn::auto::Builder;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio_util::task::TaskTracker;

use self::connection::Connection;
use self::pacing::ConnectionPacer;
pub use self::socket::bind;
use self::streams::StreamExecutor;
use crate::routing::Dispatcher;
use crate::server::Server;
use crate::settings::Limits;

/// Also the size of a connection's buffer, which only the bound on connections limits. HTTP/2 has the same by default.
const MAX_HEAD_BYTES: usize = 16 * 1024;
const MAX_STREAM_BUFFER_BYTES: usize = 64 * 1024;
/// What an HTTP/2 client may send before a handler reads it. No budget sees those bytes.
const STREAM_WINDOW_BYTES: u32 = 64 * 1024;
const CONNECTION_WINDOW_BYTES: u32 = 256 * 1024;
/// How many connections without a slot are served at a time. A further one closes the oldest of them.
const MAX_WITHOUT_SLOT: usize = 256;
const ACCEPTS_PER_BURST: u64 = 8;
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);

/// Returns after shutdown begins, once every connection has sent its replies.
pub async fn accept(app: Arc<Server>, listener: TcpListener, dispatcher: Arc<dyn Dispatcher>) {
    let streams = StreamExecutor::new();
    let protocols = Arc::new(protocols(app.settings.limits, streams.clone()));
    let pacer = Arc::new(ConnectionPacer::new());
    let tasks = TaskTracker::new();
    let mut without_slot = VecDeque::new();
    let mut accepted_count: u64 = 0;
    while let Some(accepted) = app.stopping.run_until_cancelled(listener.accept()).await {
        let (stream, peer) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(ACCEPT_RETRY_DELAY).await;
                continue;
            }
        };
        let connection = Connection::new(&app, &dispatcher, &pacer, &streams, peer);
        let mut evicted = None;
        if !connection.has_slot() {
            let (eviction, receiver) = oneshot::channel::<()>();
            if without_slot.len() == MAX_WITHOUT_SLOT {
                without_slot.pop_front();
            }
            without_slot.push_back(eviction);
            evicted = Some(receiver);
        }
        tasks.spawn(connection.run(protocols.clone(), stream, evicted));
        accepted_count += 1;
        if accepted_count.is_multiple_of(ACCEPTS_PER_BURST) {
            // New tasks share the runtime's global queue with answers from the database. Waiting for an empty
            // task keeps a flood of connections from filling that queue.
            let _ = tokio::spawn(async {}).await;
        }
    }
    drop(listener);
    tasks.close();
    tasks.wait().await;
}

fn protocols(limits: Limits, streams: StreamExecutor) -> Builder<StreamExecutor> {
    let mut protocols = Builder::new(streams);
    protocols.http1().header_read_timeout(None).max_buf_size(MAX_HEAD_BYTES);
    protocols
        .http2()
        .timer(TokioTimer::new())
        .keep_alive_interval(limits.idle_timeout)
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
        .max_send_buf_size(MAX_STREAM_BUFFER_BYTES);
    protocols
}
