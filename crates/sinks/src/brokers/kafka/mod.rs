//! Kafka.

mod connection;
mod producer;
mod sasl;
mod settings;
mod tls;

pub use self::producer::Kafka;
pub use self::settings::{KafkaSettings, Sasl, SaslMechanism};
pub use self::tls::KafkaTls;
