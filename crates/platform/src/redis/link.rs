//! One unbroken conversation with Redis. The first sign of an outage ends it for good, because from then
//! on a write may have been lost.

use std::sync::Arc;

use jishi_kernel::{Error, Result};
use redis::aio::MultiplexedConnection;
use redis::cluster_async::ClusterConnection;
use redis::{Cmd, ErrorKind, FromRedisValue, RedisError, RedisResult, ScriptInvocation, ServerErrorKind};
use tokio_util::sync::CancellationToken;

#[derive(Clone)]
pub(super) enum Connection {
    Single(MultiplexedConnection),
    Cluster(ClusterConnection),
}

#[derive(Clone)]
pub struct Link(Arc<(Connection, CancellationToken)>);

impl Link {
    pub(super) fn new(connection: Connection) -> Self {
        Self(Arc::new((connection, CancellationToken::new())))
    }

    pub fn is_cluster(&self) -> bool {
        matches!(self.0.0, Connection::Cluster(_))
    }

    pub async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        self.watch(match &self.0.0 {
            Connection::Single(connection) => command.query_async(&mut connection.clone()).await,
            Connection::Cluster(connection) => command.query_async(&mut connection.clone()).await,
        })
    }

    pub async fn run<T: FromRedisValue>(&self, script: &ScriptInvocation<'_>) -> Result<T> {
        self.watch(match &self.0.0 {
            Connection::Single(connection) => script.invoke_async(&mut connection.clone()).await,
            Connection::Cluster(connection) => script.invoke_async(&mut connection.clone()).await,
        })
    }

    fn watch<T>(&self, outcome: RedisResult<T>) -> Result<T> {
        outcome.map_err(|error| {
            if !is_outage(&error) {
                tracing::error!(%error, "Redis refused a command");
            } else if !self.is_broken() {
                // The breaker's own failure is logged once, however often it tries.
                tracing::debug!(%error, "a link to Redis broke");
                self.0.1.cancel();
            }
            Error::Unavailable(format!("Redis failed: {error}"))
        })
    }

    pub(super) fn is_broken(&self) -> bool {
        self.0.1.is_cancelled()
    }

    pub(crate) async fn broken(&self) {
        self.0.1.cancelled().await;
    }
}

/// As opposed to one command's own fault, such as a key of the wrong type.
fn is_outage(error: &RedisError) -> bool {
    match error.kind() {
        ErrorKind::UnexpectedReturnType | ErrorKind::Server(ServerErrorKind::CrossSlot) => false,
        // Redis 6 wraps whatever a script met in a plain error.
        ErrorKind::Extension | ErrorKind::Server(ServerErrorKind::ResponseError) => {
            let text = error.to_string();
            ["OOM", "MISCONF", "READONLY", "BUSY", "NOREPLICAS", "NOAUTH"]
                .iter()
                .any(|code| text.contains(code))
        }
        _ => true,
    }
}
