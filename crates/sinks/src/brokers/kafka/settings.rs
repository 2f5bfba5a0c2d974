//! How to reach Kafka.

use strum::{EnumString, IntoStaticStr};

use super::tls::KafkaTls;
use crate::brokers::model::Topic;

#[derive(Clone)]
pub struct KafkaSettings {
    pub topic: Topic,
    pub tls: Option<KafkaTls>,
    pub sasl: Option<Sasl>,
}

#[derive(Clone, Copy, EnumString, IntoStaticStr)]
#[strum(ascii_case_insensitive)]
pub enum SaslMechanism {
    #[strum(serialize = "PLAIN")]
    Plain,
    #[strum(serialize = "SCRAM-SHA-256")]
    ScramSha256,
    #[strum(serialize = "SCRAM-SHA-512")]
    ScramSha512,
}

impl SaslMechanism {
    pub fn parse(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| "must be PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512".to_owned())
    }
}

#[derive(Clone)]
pub struct Sasl {
    pub mechanism: SaslMechanism,
    pub username: String,
    pub password: String,
}
