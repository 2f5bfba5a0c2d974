//! Delivering to brokers, a batch at a time. A batch that fails is sent again whole.

mod kafka;
mod remoting;
mod rocketmq;

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use jishi_kernel::{Error, Result};
use jishi_platform::Platform;
use jishi_platform::outbox::CloudEvent;
use redis::Script;
use serde_json::{Value, json};

use self::kafka::Kafka;
use self::rocketmq::RocketMq;
use crate::Settings;
use crate::model::Kind;

/// After this the topic's partitions are looked up again.
const ROUTE_LIFE: Duration = Duration::from_secs(300);

static APPEND: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("append.lua")));

#[derive(Clone)]
pub struct Topic {
    /// As `host:port`: Kafka's bootstrap brokers, or RocketMQ's name servers.
    pub servers: Vec<String>,
    pub name: String,
}

struct Message<'a> {
    event: &'a CloudEvent,
    /// The member's id, or else the subject.
    key: String,
    json: String,
}

impl<'a> Message<'a> {
    fn new(event: &'a CloudEvent) -> Self {
        let data: Value = serde_json::from_str(event.data.get()).unwrap_or_default();
        Self {
            event,
            key: data["member_id"].as_str().unwrap_or(&event.subject).to_owned(),
            json: json!(event).to_string(),
        }
    }
}

/// In order, by the partition that Kafka's Java producer gives the same key.
fn by_partition<'a>(messages: &'a [Message<'a>], count: usize) -> BTreeMap<usize, Vec<&'a Message<'a>>> {
    let mut partitions = BTreeMap::<_, Vec<_>>::new();
    for message in messages {
        let hash = murmur2::murmur2(message.key.as_bytes(), murmur2::KAFKA_SEED) & 0x7FFF_FFFF;
        partitions.entry(hash as usize % count).or_default().push(message);
    }
    partitions
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::Unavailable(cause.to_string())
}

enum Connection {
    Kafka(Kafka),
    RocketMq(RocketMq),
}

pub struct Broker {
    kind: Kind,
    /// Dropped at any failure. With when it was made.
    connection: Option<(Connection, Instant)>,
}

impl Broker {
    pub fn new(kind: Kind) -> Self {
        Self { kind, connection: None }
    }

    pub async fn deliver(
        &mut self,
        platform: &Platform,
        settings: &Settings,
        events: &[&CloudEvent],
    ) -> Result<()> {
        let messages: Vec<_> = events.iter().copied().map(Message::new).collect();
        let name = match self.kind {
            Kind::Kafka => "kafka",
            Kind::RocketMq => "rocketmq",
            _ => "redis_stream",
        };
        let sending = async {
            let (mut connection, made_at) = match (
                self.connection.take().filter(|open| open.1.elapsed() < ROUTE_LIFE),
                self.kind,
                settings,
            ) {
                (Some(open), ..) => open,
                (_, Kind::Kafka, Settings { kafka: Some(topic), .. }) => {
                    (Connection::Kafka(Kafka::connect(topic).await?), Instant::now())
                }
                (_, Kind::RocketMq, Settings { rocketmq: Some(topic), .. }) => {
                    (Connection::RocketMq(RocketMq::connect(topic).await?), Instant::now())
                }
                _ => return append(platform, settings, &messages).await,
            };
            match &mut connection {
                Connection::Kafka(kafka) => kafka.send(&messages).await?,
                Connection::RocketMq(rocketmq) => rocketmq.send(&messages).await?,
            }
            self.connection = Some((connection, made_at));
            Ok(())
        };
        let in_time = async {
            let sent = tokio::time::timeout(platform.bounds.broker_timeout, sending).await;
            sent.map_err(|_| failed("the broker did not answer in time"))?
        };
        platform.metrics.dependency(name).time(in_time).await
    }
}

async fn append(platform: &Platform, settings: &Settings, messages: &[Message<'_>]) -> Result<()> {
    let link = platform.redis.link().ok_or_else(|| failed(platform.redis.why_absent()))?;
    let mut script = APPEND.key(platform.redis.key("events:stream", 0));
    script.arg(settings.stream_entries);
    for Message { event, key, json } in messages {
        script.arg(&event.kind).arg(key).arg(json);
    }
    link.run(&script).await
}
