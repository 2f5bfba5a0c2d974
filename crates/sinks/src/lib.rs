//! Delivering events to other systems: at least once, and in order for each subject.
//!
//! Each sink has a position in the outbox and a task of its own, under a lease, so none holds up another.

mod broker_sink;
mod brokers;
mod delivery;
pub mod errors;
mod failures;
mod manage;
mod model;
mod patch;
mod relay;
mod replay;
mod resend_all;
mod settings;
mod store;
mod webhook;

use std::sync::Arc;

use jishi_kernel::{Result, boxed};
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::{Platform, migration};

pub use crate::brokers::{AccessKey, KafkaSettings, KafkaTls, RocketMqSettings, Sasl, SaslMechanism, Topic};
pub use crate::failures::{Failure, Resending};
pub use crate::manage::IssuedWebhook;
pub use crate::model::{Kind, Sink, SinkView, Status};
pub use crate::patch::{NewWebhook, SinkPatch};
pub use crate::replay::Replay;
pub use crate::settings::Settings;

pub const MIGRATION: Migration = migration!("0010_sinks");
pub const RESEND_ALL: Migration = migration!("0043_resend_all");

pub struct Sinks {
    platform: Platform,
    settings: Settings,
}

#[boxed]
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
