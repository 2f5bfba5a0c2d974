//! Sends the attempts that wait together to their gates, in one call for each sale.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use futures_util::future::join_all;
use jishi_kernel::{Error, Id, Result};
use jishi_platform::batcher::BatchHandler;
use jishi_platform::cache::Cached;
use jishi_platform::redis::Link;
use redis::Script;

use super::Gate;
use super::keys::bucket_of;
use crate::order::attempt::OrderAttempt;
use crate::sale::model::Sale;
use crate::sale::offer::Offer;

/// About 150 MB of Redis. With more orders than this in a stream, the answer is 503.
const MAX_QUEUED_ORDERS: i64 = 1_000_000;

static RESERVE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("reserve.lua")));

pub(super) struct ReserveRequest {
    /// The terms that the buyer was shown.
    pub offer: Arc<Cached<Offer>>,
    pub attempt: OrderAttempt,
}

#[derive(Clone)]
pub(super) enum ScriptReply {
    /// What `reserve.lua` says.
    Word(String),
    /// Redis is down, and was not asked.
    NotSent,
    /// Redis failed, perhaps after it had accepted the attempt.
    Failed,
}

pub(super) struct ReserveHandler(pub Gate);

impl BatchHandler for ReserveHandler {
    type Item = ReserveRequest;
    type Outcome = ScriptReply;
    const NAME: &'static str = "reservations";

    async fn settle(&self, requests: &[ReserveRequest]) -> Result<Vec<ScriptReply>> {
        let Some(link) = self.0.platform.redis.link() else {
            return Ok(vec![ScriptReply::NotSent; requests.len()]);
        };
        let mut indexes_by_terms = HashMap::<_, Vec<usize>>::new();
        for (index, request) in requests.iter().enumerate() {
            let sale = &request.offer.terms;
            indexes_by_terms.entry((sale.id, sale.version)).or_default().push(index);
        }
        let mut calls = Vec::new();
        for indexes in indexes_by_terms.values() {
            let attempts = Vec::from_iter(indexes.iter().map(|index| &requests[*index].attempt));
            calls.push(self.reserve(&link, &requests[indexes[0]].offer.terms, attempts));
        }
        let mut replies = vec![ScriptReply::Failed; requests.len()];
        for (indexes, words) in indexes_by_terms.values().zip(join_all(calls).await) {
            for (index, word) in indexes.iter().zip(words.unwrap_or_default()) {
                replies[*index] = ScriptReply::Word(word);
            }
        }
        Ok(replies)
    }
}

impl ReserveHandler {
    async fn reserve(&self, link: &Link, sale: &Sale, attempts: Vec<&OrderAttempt>) -> Result<Vec<String>> {
        let gate = &self.0;
        let mut script = RESERVE.key(gate.gate_key(sale.id));
        script.key(gate.stream_key(sale.id)).key(gate.has_markers_key(sale.id));
        script.arg(gate.platform.redis.generation()).arg(sale.version).arg(sale.paused);
        script.arg(gate.ttl_ms(sale)).arg(MAX_QUEUED_ORDERS);
        for attempt in attempts {
            let member_id = attempt.member_id;
            script.key(gate.buyers_key(sale.id, bucket_of(sale, member_id)));
            script.key(gate.barred_key(sale.id, member_id));
            script.arg(attempt.at.as_millis()).arg(member_id.get()).arg(attempt.order_id.get());
            script.arg(serde_json::to_string(attempt).map_err(Error::internal)?);
        }
        link.run(&script).await
    }
}
