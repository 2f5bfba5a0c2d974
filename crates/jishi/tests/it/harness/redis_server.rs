use std::process::{Child, Command, Stdio};
use std::time::Duration;

use redis::FromRedisValue;
use tempfile::TempDir;

use super::free_port;
use super::process::signal;

/// A private `redis-server`, which a test may flush, hang or kill.
pub struct RedisServer {
    pub port: u16,
    process: Child,
    folder: TempDir,
}

impl RedisServer {
    /// `configuration` is the rest of its file.
    pub async fn start(configuration: &str) -> Self {
        loop {
            let port = free_port();
            let folder = TempDir::new().unwrap();
            let file = format!("bind 127.0.0.1\nport {port}\n{configuration}\n");
            std::fs::write(folder.path().join("redis.conf"), file).unwrap();
            let mut server = Self { port, process: spawn(&folder), folder };
            if server.comes_up().await {
                return server;
            }
        }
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

    /// Whether it knows a working master for every slot.
    pub async fn is_in_whole_cluster(&self) -> bool {
        self.call::<String>("CLUSTER INFO").await.contains("cluster_state:ok")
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
        self.process = spawn(&self.folder);
        assert!(self.comes_up().await, "something took Redis's port");
    }

    pub async fn try_call<T: FromRedisValue>(&self, command: &str) -> redis::RedisResult<T> {
        let config = redis::AsyncConnectionConfig::new().set_response_timeout(Some(super::WAIT_TIMEOUT));
        let client = redis::Client::open(self.url())?;
        let mut connection = client.get_multiplexed_async_connection_with_config(&config).await?;
        redis::Cmd::new().arg(Vec::from_iter(command.split(' '))).query_async(&mut connection).await
    }

    /// False if another test won the port.
    async fn comes_up(&mut self) -> bool {
        while self.process.try_wait().unwrap().is_none() {
            let info = self.try_call::<String>("INFO").await.unwrap_or_default();
            if info.contains(&format!("process_id:{}\r", self.process.id())) && !info.contains("\nloading:1")
            {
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

fn spawn(folder: &TempDir) -> Child {
    let is_sentinel =
        std::fs::read_to_string(folder.path().join("redis.conf")).unwrap().contains("sentinel monitor");
    Command::new("redis-server")
        .arg("redis.conf")
        .args(if is_sentinel {
            &["--sentinel"][..]
        } else {
            &["--save", "", "--repl-diskless-sync-delay", "0"]
        })
        .current_dir(folder)
        .stdout(Stdio::null())
        .spawn()
        .expect("redis-server is on PATH; scripts/test sees to that")
}
