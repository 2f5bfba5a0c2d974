//! Where Redis is, and whether it is one server, a cluster, or a master that sentinels name.

use std::collections::HashMap;
use std::time::Duration;

use redis::aio::{MultiplexedConnection, PubSub};
use redis::cluster::ClusterClient;
use redis::io::tcp::TcpSettings;
use redis::{
    AsyncConnectionConfig, Client, ConnectionAddr, ConnectionInfo, ErrorKind, IntoConnectionInfo,
    RedisConnectionInfo, RedisError, RedisResult, TlsCertificates,
};

use super::link::Connection;

/// One server, some nodes of a cluster, or some sentinels.
#[derive(Clone)]
pub struct Servers {
    nodes: Vec<ConnectionInfo>,
    pub timeout: Duration,
    /// In PEM. Without it, TLS trusts the system's roots.
    pub authority: Option<Vec<u8>>,
    pub sentinel: Option<Sentinel>,
}

#[derive(Clone)]
pub struct Sentinel {
    pub master_name: String,
    /// The sentinels' password. The one in the URL is the master's.
    pub password: Option<String>,
}

impl std::str::FromStr for Servers {
    type Err = String;

    /// The error never repeats the URL, which may hold a password.
    fn from_str(urls: &str) -> Result<Self, String> {
        let parse = |url: &str| {
            Ok(url.trim().into_connection_info()?.set_tcp_settings(TcpSettings::default().set_nodelay(true)))
        };
        let of = |nodes| Self { nodes, timeout: Duration::from_secs(1), authority: None, sentinel: None };
        urls.split(',').map(parse).collect::<RedisResult<_>>().map(of).map_err(|error| {
            format!(
                "cannot be read ({error}); write it as redis://host:6379 or redis://:password@host:6379/0, with rediss:// for TLS, \
                 and separate a cluster's nodes with commas"
            )
        })
    }
}

impl std::fmt::Display for Servers {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let addresses = Vec::from_iter(self.nodes.iter().map(|node| node.addr().to_string())).join(", ");
        match &self.sentinel {
            Some(Sentinel { master_name, .. }) => {
                write!(formatter, "{master_name} of the sentinels {addresses}")
            }
            None => formatter.write_str(&addresses),
        }
    }
}

impl std::fmt::Debug for Servers {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, formatter)
    }
}

/// What `INFO` says of a server.
pub(super) struct ServerInfo(HashMap<String, String>);

impl ServerInfo {
    pub fn is(&self, name: &str, value: &str) -> Option<bool> {
        self.0.get(name).map(|found| found == value)
    }

    /// Differs after a restart or a failover. 0 behind a proxy that does not tell.
    pub fn run_id(&self) -> i64 {
        self.0.get("run_id").and_then(|hex| i64::from_str_radix(hex.get(..15)?, 16).ok()).unwrap_or(0)
    }

    pub fn version(&self) -> Option<(u32, u32)> {
        let mut numbers = self.0.get("redis_version")?.split('.').map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
    }
}

fn misconfigured(problem: &'static str) -> RedisError {
    (ErrorKind::InvalidClientConfig, problem).into()
}

impl Servers {
    pub(super) fn user(&self) -> Option<&str> {
        self.nodes.first()?.redis_settings().username()
    }

    pub(super) async fn connect(&self) -> RedisResult<(Connection, ServerInfo)> {
        let read_info = |client: Client| async move {
            let mut connection = self.multiplexed(&client).await?;
            let info: String = redis::cmd("INFO").query_async(&mut connection).await?;
            Ok((connection, client.get_connection_info().addr().clone(), info))
        };
        let nodes = self.data_nodes().await?;
        let (connection, address, info) = self.first_that_answers(&nodes, read_info).await?;
        let pairs = info.lines().filter_map(|line| line.split_once(':'));
        let server_info =
            ServerInfo(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect());
        if server_info.is("cluster_enabled", "1") == Some(true) {
            let mut cluster = ClusterClient::builder(nodes)
                .connection_timeout(self.timeout)
                .response_timeout(self.timeout)
                .overall_response_timeout(Some(self.timeout))
                .tcp_settings(TcpSettings::default().set_nodelay(true));
            if let Some(certificates) = self.certificates() {
                cluster = cluster.certs(certificates);
            }
            return Ok((Connection::Cluster(cluster.build()?.get_async_connection().await?), server_info));
        }
        if server_info.is("redis_mode", "sentinel") == Some(true) {
            return Err(misconfigured("it is a sentinel; name its master in redis_sentinel_master"));
        }
        if nodes.len() > 1 {
            return Err(misconfigured("several servers are named, but they are no cluster"));
        }
        Ok((Connection::Single(connection, address), server_info))
    }

    /// Any node will do: a cluster passes a broadcast to all of them.
    pub(crate) async fn subscribe(&self, channel: &str) -> RedisResult<PubSub> {
        self.first_that_answers(&self.data_nodes().await?, |client| async move {
            let mut subscription = client.get_async_pubsub().await?;
            subscription.subscribe(channel).await.map(|()| subscription)
        })
        .await
    }

    /// Those that were named, or the one that the sentinels name now.
    pub(super) async fn data_nodes(&self) -> RedisResult<Vec<ConnectionInfo>> {
        let Some(Sentinel { master_name, password }) = &self.sentinel else { return Ok(self.nodes.clone()) };
        let mut access = RedisConnectionInfo::default();
        if let Some(password) = password {
            access = access.set_password(password);
        }
        let sentinels =
            Vec::from_iter(self.nodes.iter().map(|node| node.clone().set_redis_settings(access.clone())));
        let ask = |client| async move {
            let question = redis::cmd("SENTINEL").arg("get-master-addr-by-name").arg(master_name).take();
            let master: Option<(String, u16)> =
                question.query_async(&mut self.multiplexed(&client).await?).await?;
            master.ok_or_else(|| {
                misconfigured("the sentinels know no master by the name in redis_sentinel_master")
            })
        };
        let (host, port) = self.first_that_answers(&sentinels, ask).await?;
        let address = match self.nodes[0].addr().clone() {
            ConnectionAddr::TcpTls { insecure, tls_params, .. } => {
                ConnectionAddr::TcpTls { host, port, insecure, tls_params }
            }
            _ => ConnectionAddr::Tcp(host, port),
        };
        Ok(vec![self.nodes[0].clone().set_addr(address)])
    }

    async fn multiplexed(&self, client: &Client) -> RedisResult<MultiplexedConnection> {
        let timeout = Some(self.timeout);
        let config =
            AsyncConnectionConfig::new().set_connection_timeout(timeout).set_response_timeout(timeout);
        client.get_multiplexed_async_connection_with_config(&config).await
    }

    fn certificates(&self) -> Option<TlsCertificates> {
        Some(TlsCertificates { client_tls: None, root_cert: Some(self.authority.clone()?) })
    }

    async fn first_that_answers<T, F>(
        &self,
        nodes: &[ConnectionInfo],
        open: impl Fn(Client) -> F,
    ) -> RedisResult<T>
    where
        F: Future<Output = RedisResult<T>>,
    {
        let timed_out = || Err(std::io::Error::from(std::io::ErrorKind::TimedOut).into());
        let mut outcome = timed_out();
        for node in nodes.iter().cloned() {
            let client = match self.certificates() {
                Some(certificates) => Client::build_with_tls(node, certificates)?,
                None => Client::open(node)?,
            };
            outcome =
                tokio::time::timeout(2 * self.timeout, open(client)).await.unwrap_or_else(|_| timed_out());
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }
}
