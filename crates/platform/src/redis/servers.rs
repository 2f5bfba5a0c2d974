//! Where Redis is, and whether it is one server or a cluster.

use std::collections::HashMap;
use std::time::Duration;

use redis::aio::PubSub;
use redis::cluster::ClusterClient;
use redis::io::tcp::TcpSettings;
use redis::{AsyncConnectionConfig, Client, ConnectionInfo, ErrorKind, IntoConnectionInfo, RedisResult};

use super::link::Connection;

/// With the heartbeat's pause, this opens the breaker within a second.
pub(super) const TIMEOUT: Duration = Duration::from_millis(750);

/// One server, or some nodes of a cluster.
#[derive(Clone)]
pub struct Servers(Vec<ConnectionInfo>);

impl std::str::FromStr for Servers {
    type Err = String;

    /// The error never repeats the URL, which may hold a password.
    fn from_str(urls: &str) -> Result<Self, String> {
        let parse = |url: &str| {
            Ok(url.trim().into_connection_info()?.set_tcp_settings(TcpSettings::default().set_nodelay(true)))
        };
        urls.split(',').map(parse).collect::<RedisResult<_>>().map(Self).map_err(|error| {
            format!(
                "cannot be read ({error}); write it as redis://host:6379 or redis://:password@host:6379/0, \
                 and separate a cluster's nodes with commas"
            )
        })
    }
}

impl std::fmt::Display for Servers {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .write_str(&self.0.iter().map(|server| server.addr().to_string()).collect::<Vec<_>>().join(", "))
    }
}

impl std::fmt::Debug for Servers {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, formatter)
    }
}

/// What `INFO` says of a server.
pub(super) struct Facts(HashMap<String, String>);

impl Facts {
    pub fn is(&self, name: &str, value: &str) -> Option<bool> {
        self.0.get(name).map(|found| found == value)
    }

    /// Differs after a restart or a failover. 0 behind a proxy that does not tell.
    pub fn run(&self) -> i64 {
        self.0.get("run_id").and_then(|hex| i64::from_str_radix(hex.get(..15)?, 16).ok()).unwrap_or(0)
    }

    pub fn version(&self) -> Option<(u32, u32)> {
        let mut numbers = self.0.get("redis_version")?.split('.').map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
    }
}

impl Servers {
    pub(super) async fn connect(&self) -> RedisResult<(Connection, Facts)> {
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(TIMEOUT))
            .set_response_timeout(Some(TIMEOUT));
        let (connection, info) = self
            .first_that_answers(|client| {
                let config = &config;
                async move {
                    let mut connection = client.get_multiplexed_async_connection_with_config(config).await?;
                    let info: String = redis::cmd("INFO").query_async(&mut connection).await?;
                    Ok((connection, info))
                }
            })
            .await?;
        let pairs = info.lines().filter_map(|line| line.split_once(':'));
        let facts = Facts(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect());
        if facts.is("cluster_enabled", "1") == Some(true) {
            let cluster = ClusterClient::builder(self.0.clone())
                .connection_timeout(TIMEOUT)
                .response_timeout(TIMEOUT)
                .overall_response_timeout(Some(TIMEOUT))
                .tcp_settings(TcpSettings::default().set_nodelay(true));
            return Ok((Connection::Cluster(cluster.build()?.get_async_connection().await?), facts));
        }
        if self.0.len() > 1 {
            return Err((
                ErrorKind::InvalidClientConfig,
                "several servers are named, but they are no cluster",
            )
                .into());
        }
        Ok((Connection::Single(connection), facts))
    }

    /// Any node will do: a cluster passes a broadcast to all of them.
    pub(crate) async fn subscribe(&self, channel: &str) -> RedisResult<PubSub> {
        self.first_that_answers(|client| async move {
            let mut subscription = client.get_async_pubsub().await?;
            subscription.subscribe(channel).await.map(|()| subscription)
        })
        .await
    }

    async fn first_that_answers<T, F>(&self, open: impl Fn(Client) -> F) -> RedisResult<T>
    where
        F: Future<Output = RedisResult<T>>,
    {
        let timed_out = || Err(std::io::Error::from(std::io::ErrorKind::TimedOut).into());
        let mut outcome = timed_out();
        for server in &self.0 {
            let opening = open(Client::open(server.clone())?);
            outcome = tokio::time::timeout(2 * TIMEOUT, opening).await.unwrap_or_else(|_| timed_out());
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }
}
