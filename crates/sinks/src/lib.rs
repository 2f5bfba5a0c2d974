//! Delivering events to other systems: at least once, and in order for each subject.
//!
//! Each sink has a position in the outbox and a task of its own, under a lease, so none holds up another.

mod brokers;
pub mod errors;
mod failures;
mod manage;
mod model;
mod relay;
mod replay;
mod store;
mod webhook;

use std::sync::Arc;

use jishi_kernel::Result;
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::outbound::Guard;
use jishi_platform::{Platform, migration};

pub use crate::brokers::{AccessKey, KafkaSettings, KafkaTls, RocketMqSettings, Sasl, SaslMechanism, Topic};
pub use crate::failures::{Failure, FailureId, Resending};
pub use crate::manage::{IssuedWebhook, SinkPatch};
pub use crate::model::{Kind, Sink, SinkView, Status};
pub use crate::replay::Replay;

pub const MIGRATION: Migration = migration!("0010_sinks");

/// Brokers are set up here, since they lie inside the network. Webhooks are made through the API.
#[derive(Clone)]
pub struct Settings {
    pub guard: Guard,
    /// How many entries the Redis Stream keeps, if there is to be one.
    pub stream_entries: Option<u32>,
    pub kafka: Option<KafkaSettings>,
    pub rocketmq: Option<RocketMqSettings>,
}

impl Settings {
    fn provides(&self, kind: Kind) -> bool {
        match kind {
            Kind::RedisStream => self.stream_entries.is_some(),
            Kind::Kafka => self.kafka.is_some(),
            Kind::RocketMq => self.rocketmq.is_some(),
            Kind::Webhook => true,
        }
    }
}

pub struct Sinks {
    platform: Platform,
    settings: Settings,
}

impl Sinks {
    pub async fn start(platform: &Platform, settings: Settings) -> Result<Arc<Self>> {
        let sinks = Arc::new(Self { platform: platform.clone(), settings });
        sinks.register_brokers().await?;
        relay::start(&sinks);
        Ok(sinks)
    }

    pub fn jobs() -> Vec<Job> {
        vec![Job::deleting_expired("sinks.prune_failures", "sinks_failure")]
    }
}
