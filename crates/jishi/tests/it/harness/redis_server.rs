use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use redis::FromRedisValue;
use tempfile::TempDir;

use super::eventually;
use super::process::signal;

/// A cluster node also listens on its port plus this.
const CLUSTER_BUS: u16 = 10_000;

/// A private `redis-server`, which a test may flush, hang or kill.
pub struct RedisServer {
    pub port: u16,
    process: Child,
    options: &'static [&'static str],
    folder: TempDir,
}

impl RedisServer {
    pub async fn start(options: &'static [&'static str]) -> Self {
        loop {
            // Below the ports that the system hands out, so that it is still free for a restart.
            let port = rand::random_range(11_000..21_000);
            if [port, port + CLUSTER_BUS].iter().all(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()) {
                let folder = TempDir::new().unwrap();
                let mut server = Self { port, process: spawn(port, options, &folder), options, folder };
                if server.comes_up().await {
                    return server;
                }
            }
        }
    }

    /// Three masters, with a third of the slots each.
    pub async fn cluster() -> Vec<Self> {
        let mut nodes: Vec<Self> = Vec::new();
        for third in 0..3 {
            let node = Self::start(&["--cluster-enabled", "yes"]).await;
            let slots: Vec<_> =
                (0..16_384).filter(|slot| slot * 3 / 16_384 == third).map(|slot| slot.to_string()).collect();
            node.call::<()>(&format!("CLUSTER ADDSLOTS {}", slots.join(" "))).await;
            for other in &nodes {
                node.call::<()>(&format!("CLUSTER MEET 127.0.0.1 {}", other.port)).await;
            }
            nodes.push(node);
        }
        for node in &nodes {
            eventually(true, async || node.call::<String>("CLUSTER INFO").await.contains("cluster_state:ok"))
                .await;
        }
        nodes
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    /// `command` is split at spaces.
    pub async fn call<T: FromRedisValue>(&self, command: &str) -> T {
        self.try_call(command).await.unwrap()
    }

    pub async fn keys(&self, pattern: &str) -> Vec<String> {
        self.call(&format!("KEYS {pattern}")).await
    }

    pub fn kill(&mut self) {
        let _ = self.process.kill();
        self.process.wait().unwrap();
    }

    /// Its connections stay open, and nothing answers.
    pub fn hang(&self) {
        signal(&self.process, "STOP");
    }

    pub fn resume(&self) {
        signal(&self.process, "CONT");
    }

    /// With what it held at its last `SAVE`, or else empty.
    pub async fn restart(&mut self) {
        self.kill();
        self.process = spawn(self.port, self.options, &self.folder);
        assert!(self.comes_up().await, "something took Redis's port");
    }

    async fn try_call<T: FromRedisValue>(&self, command: &str) -> redis::RedisResult<T> {
        let config = redis::AsyncConnectionConfig::new().set_response_timeout(Some(super::PATIENCE));
        let client = redis::Client::open(self.url())?;
        let mut connection = client.get_multiplexed_async_connection_with_config(&config).await?;
        redis::Cmd::new().arg(Vec::from_iter(command.split(' '))).query_async(&mut connection).await
    }

    /// False if another test won the port.
    async fn comes_up(&mut self) -> bool {
        while self.process.try_wait().unwrap().is_none() {
            let info = self.try_call::<String>("INFO").await.unwrap_or_default();
            if info.contains(&format!("process_id:{}\r", self.process.id())) && info.contains("\nloading:0") {
                return true;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        false
    }
}

impl Drop for RedisServer {
    fn drop(&mut self) {
        self.kill();
    }
}

fn spawn(port: u16, options: &[&str], folder: &TempDir) -> Child {
    Command::new("redis-server")
        .args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", ""])
        .args(options)
        .current_dir(folder)
        .stdout(Stdio::null())
        .spawn()
        .expect("redis-server is on PATH; scripts/test sees to that")
}
