//! What the producers of all brokers share.

use std::collections::{BTreeMap, HashSet};

use jishi_kernel::Error;
use jishi_platform::outbox::CloudEvent;
use serde_json::{Value, json};
use tokio::time::Instant;

#[derive(Clone)]
pub struct Topic {
    /// As `host:port`: Kafka's bootstrap brokers, or RocketMQ's name servers.
    pub servers: Vec<String>,
    pub name: String,
}

pub struct BrokerMessage<'a> {
    pub event: &'a CloudEvent,
    /// The member's id, or else the subject.
    pub key: String,
    pub json: String,
}

impl<'a> BrokerMessage<'a> {
    pub fn new(event: &'a CloudEvent) -> Self {
        let data: Value = serde_json::from_str(event.data.get()).unwrap_or_default();
        Self {
            event,
            key: data["member_id"].as_str().unwrap_or(&event.subject).to_owned(),
            json: json!(event).to_string(),
        }
    }

    /// The partition that Kafka's Java producer gives the same key.
    pub fn partition(&self, count: usize) -> usize {
        let hash = murmur2::murmur2(self.key.as_bytes(), murmur2::KAFKA_SEED) & 0x7FFF_FFFF;
        hash as usize % count
    }
}

/// Each group keeps the order of `messages`.
pub fn group_by<'a>(
    messages: &'a [BrokerMessage<'a>],
    partition_of: impl Fn(&BrokerMessage) -> usize,
) -> BTreeMap<usize, Vec<&'a BrokerMessage<'a>>> {
    let mut partitions = BTreeMap::<_, Vec<_>>::new();
    for message in messages {
        partitions.entry(partition_of(message)).or_default().push(message);
    }
    partitions
}

/// What a broker has answered. It is noted at once, so it outlasts a later failure or timeout.
#[derive(Default)]
pub struct Acks {
    pub event_ids: HashSet<String>,
    /// Until then, a quota allows no more requests.
    pub throttled_until: Option<Instant>,
}

impl Acks {
    pub fn record<'a>(&mut self, messages: impl IntoIterator<Item = &'a BrokerMessage<'a>>) {
        self.event_ids.extend(messages.into_iter().map(|message| message.event.id.clone()));
    }
}

pub fn broker_error(cause: impl std::fmt::Display) -> Error {
    Error::Unavailable(cause.to_string())
}
