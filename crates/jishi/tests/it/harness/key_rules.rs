//! The rules for Redis keys, checked on whatever each test leaves behind.

use super::RedisServer;

const MAX_KEY_BYTES: usize = 64;
const MAX_STRING_BYTES: i64 = 10 * 1024;
const MAX_MEMBERS: i64 = 5000;

impl RedisServer {
    /// None for a server that the test has killed or locked.
    pub async fn keys_that_break_a_rule(&self, prefix: &str) -> Vec<String> {
        let mut faults = Vec::new();
        for key in self.try_call::<Vec<String>>("KEYS *").await.unwrap_or_default() {
            let Ok(kind) = self.try_call::<String>(&format!("TYPE {key}")).await else { continue };
            let size = async |command| self.try_call::<i64>(&format!("{command} {key}")).await.unwrap_or(0);
            let is_too_large = match &*kind {
                "string" => size("STRLEN").await >= MAX_STRING_BYTES,
                "hash" => size("HLEN").await >= MAX_MEMBERS,
                "set" => size("SCARD").await >= MAX_MEMBERS,
                "zset" => size("ZCARD").await >= MAX_MEMBERS,
                "list" => size("LLEN").await >= MAX_MEMBERS,
                _ => false,
            };
            let parts = key.strip_prefix(&format!("{prefix}:")).map_or(0, |rest| rest.split(':').count());
            let rules = [
                (parts < 3 || key != key.to_lowercase(), "is not prefix:domain:entity:id in lower case"),
                (key.len() > MAX_KEY_BYTES, "is too long"),
                (kind != "stream" && size("PTTL").await == -1, "never expires"),
                (is_too_large, "is too large"),
            ];
            faults.extend(
                rules.iter().filter(|(is_broken, _)| *is_broken).map(|(_, fault)| format!("{key} {fault}")),
            );
        }
        faults
    }
}
