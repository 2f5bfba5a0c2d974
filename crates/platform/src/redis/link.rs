//! One uninterrupted connection to Redis. The first sign of an outage ends it permanently, because a write may
//! have been lost from then on.

use std::sync::Arc;
use std::time::Instant;

use futures_util::future::{BoxFuture, join_all};
use jishi_kernel::{Error, Result, boxed};
use redis::aio::MultiplexedConnection;
use redis::cluster_async::ClusterConnection;
use redis::{
    Cmd, ConnectionAddr, ErrorKind, FromRedisValue, Pipeline, RedisError, RedisResult, ScriptInvocation,
    ServerErrorKind, Value,
};
use tokio::sync::SetOnce;

use crate::metrics::Dependency;

#[derive(Clone)]
pub(super) enum Connection {
    Single(MultiplexedConnection, ConnectionAddr),
    Cluster(ClusterConnection),
}

#[derive(Clone)]
pub struct Link(Arc<LinkState>);

struct LinkState {
    connection: Connection,
    /// Not a `CancellationToken`, whose every reader takes a lock.
    end: SetOnce<()>,
    calls: Dependency,
}

#[boxed]
impl Link {
    pub(super) fn new(connection: Connection, calls: Dependency) -> Self {
        Self(Arc::new(LinkState { connection, end: SetOnce::new(), calls }))
    }

    pub fn is_cluster(&self) -> bool {
        matches!(self.0.connection, Connection::Cluster(_))
    }

    pub async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        self.check_reply(Instant::now(), self.send(command).await)
    }

    pub async fn run<T: FromRedisValue>(&self, script: &ScriptInvocation<'_>) -> Result<T> {
        self.check_reply(Instant::now(), self.invoke(script).await)
    }

    /// Sends the commands together or, to a cluster, concurrently. Fails if any does.
    pub(crate) async fn send_all(&self, commands: &Pipeline) -> Result<()> {
        match &self.0.connection {
            Connection::Single(single, _) if commands.len() > 1 => {
                let started = Instant::now();
                let replies = commands.query_async(&mut single.clone()).await;
                self.check_reply(started, replies)
            }
            _ => join_all(commands.cmd_iter().map(|command| self.query::<()>(command)))
                .await
                .into_iter()
                .collect(),
        }
    }

    /// For a caller that handles a failure itself. It is not logged, and does not end the link.
    pub(crate) async fn try_query<T: FromRedisValue>(&self, command: &Cmd) -> RedisResult<T> {
        self.record(Instant::now(), self.send(command).await)
    }

    /// Like [`Self::try_query`].
    pub(super) async fn try_run<T: FromRedisValue>(&self, script: &ScriptInvocation<'_>) -> RedisResult<T> {
        self.record(Instant::now(), self.invoke(script).await)
    }

    /// For a caller whose command had to succeed. Nothing that Redis holds now is trusted again by any instance.
    pub fn end(&self) {
        let _ = self.0.end.set(());
    }

    /// Boxed and untyped, so that the client is compiled once and not for every caller.
    fn send<'a>(&'a self, command: &'a Cmd) -> BoxFuture<'a, RedisResult<Value>> {
        match self.0.connection.clone() {
            Connection::Single(mut single, _) => {
                Box::pin(async move { command.query_async(&mut single).await })
            }
            Connection::Cluster(mut cluster) => {
                Box::pin(async move { command.query_async(&mut cluster).await })
            }
        }
    }

    fn invoke<'a>(&'a self, script: &'a ScriptInvocation<'_>) -> BoxFuture<'a, RedisResult<Value>> {
        match self.0.connection.clone() {
            Connection::Single(mut single, _) => {
                Box::pin(async move { script.invoke_async(&mut single).await })
            }
            Connection::Cluster(mut cluster) => {
                Box::pin(async move { script.invoke_async(&mut cluster).await })
            }
        }
    }

    /// A master that was replaced goes on answering for a while, and what it takes then is lost.
    pub(super) fn end_unless_to(&self, master: &ConnectionAddr) {
        if matches!(&self.0.connection, Connection::Single(_, address) if address != master) {
            tracing::warn!(%master, "the sentinels name a new master");
            self.end();
        }
    }

    fn record<T: FromRedisValue>(&self, started: Instant, reply: RedisResult<Value>) -> RedisResult<T> {
        let outcome = reply.and_then(|value| Ok(T::from_redis_value(value)?));
        self.0.calls.record(started.elapsed(), outcome.is_ok());
        outcome
    }

    fn check_reply<T: FromRedisValue>(&self, started: Instant, reply: RedisResult<Value>) -> Result<T> {
        self.record(started, reply).map_err(|error| self.note_failure(&error))
    }

    fn note_failure(&self, error: &RedisError) -> Error {
        if !is_outage(error) {
            tracing::error!(%error, "Redis refused a command");
        } else if !self.is_broken() {
            // The breaker's own failure is logged once, however often it tries.
            tracing::debug!(%error, "a link to Redis broke");
            self.end();
        }
        Error::Unavailable(format!("Redis failed: {error}"))
    }

    pub(super) fn is_broken(&self) -> bool {
        self.0.end.initialized()
    }

    pub(crate) async fn broken(&self) {
        self.0.end.wait().await;
    }
}

/// As opposed to one command's own fault, such as a key of the wrong type.
fn is_outage(error: &RedisError) -> bool {
    match error.kind() {
        ErrorKind::UnexpectedReturnType | ErrorKind::Server(ServerErrorKind::CrossSlot) => false,
        // Redis 6 wraps whatever a script met in a plain error. The last two are a proxy's, during a failover.
        ErrorKind::Extension | ErrorKind::Server(ServerErrorKind::ResponseError) => {
            let text = error.to_string();
            ["OOM", "MISCONF", "READONLY", "BUSY", "NOREPLICAS", "NOAUTH", "NOWRITE", "temporary failure"]
                .iter()
                .any(|code| text.contains(code))
        }
        _ => true,
    }
}
