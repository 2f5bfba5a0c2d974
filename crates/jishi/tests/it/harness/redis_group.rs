//! A test's Redis: one server, or the masters of a cluster, which then fail and return together.

use futures_util::future::join_all;
use redis::{FromRedisValue, Value};

use super::{RedisServer, eventually};

const FOR_EVERY_NODE: [&str; 5] = ["ACL", "CONFIG", "FLUSHALL", "SAVE", "SCRIPT"];

pub struct RedisGroup {
    pub nodes: Vec<RedisServer>,
}

impl RedisGroup {
    /// A cluster if `TEST_REDIS_CLUSTER` is set.
    pub async fn for_this_run() -> Self {
        match std::env::var_os("TEST_REDIS_CLUSTER") {
            Some(_) => Self::cluster("").await,
            None => Self { nodes: vec![RedisServer::start("").await] },
        }
    }

    /// Three masters, with a third of the slots each.
    pub async fn cluster(configuration: &str) -> Self {
        let mut nodes: Vec<RedisServer> = Vec::new();
        for third in 0..3 {
            let node = RedisServer::start(&format!("cluster-enabled yes\n{configuration}")).await;
            let slots: Vec<_> =
                (0..16_384).filter(|slot| slot * 3 / 16_384 == third).map(|slot| slot.to_string()).collect();
            node.call::<()>(&format!("CLUSTER ADDSLOTS {}", slots.join(" "))).await;
            node.call::<()>(&format!("CLUSTER SET-CONFIG-EPOCH {}", third + 1)).await;
            for other in &nodes {
                node.call::<()>(&format!("CLUSTER MEET 127.0.0.1 {}", other.port)).await;
            }
            nodes.push(node);
        }
        let group = Self { nodes };
        group.wait_until_whole().await;
        group
    }

    async fn wait_until_whole(&self) {
        for node in self.nodes.iter().filter(|_| self.nodes.len() > 1) {
            eventually(true, async || node.is_in_whole_cluster().await).await;
        }
    }

    pub fn url(&self) -> String {
        Vec::from_iter(self.nodes.iter().map(RedisServer::url)).join(",")
    }

    /// On the node that has its key. `command` is split at spaces.
    pub async fn call<T: FromRedisValue>(&self, command: &str) -> T {
        let is_for_all = FOR_EVERY_NODE.iter().any(|name| command.starts_with(name));
        let mut answer = None;
        for node in &self.nodes {
            match node.try_call::<Value>(command).await {
                Err(error) if error.code() == Some("MOVED") => continue,
                outcome => answer = Some(outcome.unwrap()),
            }
            if !is_for_all {
                break;
            }
        }
        T::from_redis_value(answer.unwrap()).unwrap()
    }

    pub async fn keys(&self, pattern: &str) -> Vec<String> {
        join_all(self.nodes.iter().map(|node| node.keys(pattern))).await.concat()
    }

    pub fn kill(&mut self) {
        self.nodes.iter_mut().for_each(RedisServer::kill);
    }

    pub fn hang(&self) {
        self.nodes.iter().for_each(RedisServer::hang);
    }

    pub fn resume(&self) {
        self.nodes.iter().for_each(RedisServer::resume);
    }

    pub async fn restart(&mut self) {
        join_all(self.nodes.iter_mut().map(RedisServer::restart)).await;
        self.wait_until_whole().await;
    }
}
