//! Which brokers there are, and which addresses a webhook may have.

use jishi_platform::outbound::AddressGuard;

use crate::brokers::{KafkaSettings, RocketMqSettings};
use crate::model::Kind;

/// Brokers are set up here, since they lie inside the network. Webhooks are made through the API.
#[derive(Clone)]
pub struct Settings {
    pub guard: AddressGuard,
    /// How many entries the Redis Stream keeps, if there is to be one.
    pub stream_entries: Option<u32>,
    pub kafka: Option<KafkaSettings>,
    pub rocketmq: Option<RocketMqSettings>,
}

impl Settings {
    pub(crate) fn has_settings_for(&self, kind: Kind) -> bool {
        match kind {
            Kind::RedisStream => self.stream_entries.is_some(),
            Kind::Kafka => self.kafka.is_some(),
            Kind::RocketMq => self.rocketmq.is_some(),
            Kind::Webhook => true,
        }
    }
}
