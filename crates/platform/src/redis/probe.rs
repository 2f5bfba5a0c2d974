//! Asks every master whether it works.
//!
//! Each question names a key of that master. A cluster's client leaves out the masters that it cannot reach when it
//! sends a command to all of them, so a plain `PING` succeeds while one is down.

use std::sync::LazyLock;

use futures_util::future::try_join_all;
use jishi_kernel::Result;
use redis::cluster_routing::Slot;
use redis::{RedisResult, Script, Value};

use super::{Link, Redis};

/// Some id below this falls into each slot of a cluster.
const IDS_FOR_ALL_SLOTS: u32 = 110_000;

static PROBE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("probe.lua")));

#[derive(Default)]
pub(super) struct Probe {
    /// One on each master.
    keys: Vec<String>,
    /// The commands that the strictest master refuses. The cache works without them.
    pub refused: Vec<String>,
}

impl Probe {
    /// Fails unless Redis can serve as the cache: a full or read-only master still answers a read.
    pub async fn run(redis: &Redis, link: &Link) -> RedisResult<Self> {
        let keys = key_on_each_master(redis, link).await?;
        let run_on_master = async |key| {
            let keys = ["string", "hash", "zset", "stream"].map(|kind| format!("{key}:{kind}"));
            link.try_run::<Vec<String>>(&PROBE.key(&keys)).await
        };
        let refused = try_join_all(keys.iter().map(run_on_master)).await?;
        Ok(Self { keys, refused: refused.into_iter().max_by_key(Vec::len).unwrap_or_default() })
    }

    /// Fails unless every master answers.
    pub async fn ping(&self, link: &Link) -> Result<()> {
        let mut reads = redis::pipe();
        for key in &self.keys {
            reads.get(key);
        }
        link.send_all(&reads).await
    }
}

async fn key_on_each_master(redis: &Redis, link: &Link) -> RedisResult<Vec<String>> {
    let key = |id: u32| redis.key("platform:probe", id);
    if !link.is_cluster() {
        return Ok(vec![key(0)]);
    }
    let ranges: Vec<Vec<Value>> = link.try_query(redis::cmd("CLUSTER").arg("SLOTS")).await?;
    let mut masters = Vec::new();
    let mut keys = Vec::new();
    for range in &ranges {
        if let [Value::Int(first), Value::Int(last), master, ..] = &range[..]
            && !masters.contains(&master)
        {
            let slots = Vec::from_iter((*first as u16..=*last as u16).filter_map(Slot::new));
            masters.push(master);
            keys.extend((0..IDS_FOR_ALL_SLOTS).map(key).find(|key| slots.contains(&Slot::for_key(key))));
        }
    }
    Ok(keys)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_master_with_any_one_slot_gets_a_key() {
        let slots = HashSet::<_>::from_iter((0..IDS_FOR_ALL_SLOTS).map(|id| Slot::for_key(id.to_string())));
        assert_eq!(slots.len(), 16_384);
    }
}
