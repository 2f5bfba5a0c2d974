//! The producers for Kafka and RocketMQ.

mod kafka;
mod model;
mod rocketmq;

pub(crate) use self::kafka::Kafka;
pub use self::kafka::{KafkaSettings, KafkaTls, Sasl, SaslMechanism};
pub use self::model::Topic;
pub(crate) use self::model::{Acks, BrokerMessage, broker_error};
pub(crate) use self::rocketmq::RocketMq;
pub use self::rocketmq::{AccessKey, RocketMqSettings};
