//! The settings of webhooks and brokers.

use anyhow::{Result, bail};
use jishi_platform::outbound::AddressGuard;
use jishi_sinks::{
    AccessKey, KafkaSettings, KafkaTls, RocketMqSettings, Sasl, SaslMechanism, Settings, Topic,
};

use super::Sources;
use super::parse::{certificates, from, header_safe, networks, servers, switch, text};

pub fn read(sources: &Sources) -> Result<Settings> {
    let stream_entries = sources.optional("redis_stream_entries", from(1, 100_000_000))?;
    if stream_entries.is_some() {
        sources.has_all_or_none(&["redis_stream_entries", "redis_url"])?;
    }
    Ok(Settings {
        guard: AddressGuard(sources.optional("webhook_networks", networks)?.unwrap_or_default().into()),
        stream_entries,
        kafka: kafka(sources)?,
        rocketmq: rocketmq(sources)?,
    })
}

fn kafka(sources: &Sources) -> Result<Option<KafkaSettings>> {
    let Some(servers) = sources.optional("kafka_brokers", servers)? else { return Ok(None) };
    let topic = Topic { servers, name: sources.get("kafka_topic", header_safe)? };
    let mut sasl = None;
    if sources.has_all_or_none(&["kafka_username", "kafka_password"])? {
        sasl = Some(Sasl {
            mechanism: sources.get("kafka_sasl_mechanism", SaslMechanism::parse)?,
            username: sources.get("kafka_username", text)?,
            password: sources.get("kafka_password", text)?,
        });
    }
    Ok(Some(KafkaSettings { topic, tls: kafka_tls(sources)?, sasl }))
}

enum TlsMode {
    Off,
    On,
    VerifyCa,
}

fn tls_mode(text: &str) -> Result<TlsMode, String> {
    match switch(text) {
        Ok(false) => Ok(TlsMode::Off),
        Ok(true) => Ok(TlsMode::On),
        Err(_) if text == "verify_ca" => Ok(TlsMode::VerifyCa),
        Err(_) => Err("must be on, off or verify_ca".into()),
    }
}

fn kafka_tls(sources: &Sources) -> Result<Option<KafkaTls>> {
    let authority = sources.optional("kafka_ca_file", certificates)?;
    match (sources.get("kafka_tls", tls_mode)?, authority.as_deref()) {
        (TlsMode::Off, None) => Ok(None),
        (TlsMode::Off, Some(_)) => bail!("kafka_ca_file is set, but kafka_tls is off; turn it on"),
        (TlsMode::On, authority) => Ok(Some(KafkaTls::verify_identity(authority)?)),
        (TlsMode::VerifyCa, Some(authority)) => Ok(Some(KafkaTls::verify_ca(authority)?)),
        // A public authority signs anyone's certificate, so without the host's name the check would prove nothing.
        (TlsMode::VerifyCa, None) => bail!("kafka_tls = verify_ca also needs the setting kafka_ca_file"),
    }
}

fn rocketmq(sources: &Sources) -> Result<Option<RocketMqSettings>> {
    let Some(servers) = sources.optional("rocketmq_name_servers", servers)? else { return Ok(None) };
    let topic = Topic { servers, name: sources.get("rocketmq_topic", header_safe)? };
    let mut access_key = None;
    if sources.has_all_or_none(&["rocketmq_access_key", "rocketmq_secret_key"])? {
        access_key = Some(AccessKey {
            id: sources.get("rocketmq_access_key", text)?,
            secret: sources.get("rocketmq_secret_key", text)?,
        });
    }
    Ok(Some(RocketMqSettings { topic, access_key }))
}
