//! Delivering to brokers, a batch at a time. After a failure, only what was not acknowledged is sent again.

mod kafka;
mod rocketmq;

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;
use std::time::Duration;

use jishi_kernel::{Error, Result};
use jishi_platform::Platform;
use jishi_platform::outbox::CloudEvent;
use redis::Script;
use serde_json::{Value, json};
use tokio::time::Instant;

use self::kafka::Kafka;
pub use self::kafka::{KafkaSettings, KafkaTls, Sasl, SaslMechanism};
use self::rocketmq::RocketMq;
pub use self::rocketmq::{AccessKey, RocketMqSettings};
use crate::Settings;
use crate::model::Kind;
use crate::relay::Progress;

/// After this the route is looked up and connected again. RocketMQ closes a connection that is idle for 120 s.
const CONNECTION_LIFETIME: Duration = Duration::from_secs(30);
/// A longer throttle is waited out over several rounds, each of which renews the sink's lease.
const MAX_WAIT_PER_ROUND: Duration = Duration::from_secs(1);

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

    /// The partition that Kafka's Java producer gives the same key.
    fn partition(&self, count: usize) -> usize {
        let hash = murmur2::murmur2(self.key.as_bytes(), murmur2::KAFKA_SEED) & 0x7FFF_FFFF;
        hash as usize % count
    }
}

/// Each group keeps the order of `messages`.
fn group_by<'a>(
    messages: &'a [Message<'a>],
    partition_of: impl Fn(&Message) -> usize,
) -> BTreeMap<usize, Vec<&'a Message<'a>>> {
    let mut partitions = BTreeMap::<_, Vec<_>>::new();
    for message in messages {
        partitions.entry(partition_of(message)).or_default().push(message);
    }
    partitions
}

/// What a broker has answered. It is noted at once, so it outlasts a later failure or timeout.
#[derive(Default)]
struct Acks {
    event_ids: HashSet<String>,
    /// Until then, a quota allows no more requests.
    throttled_until: Option<Instant>,
}

impl Acks {
    fn record<'a>(&mut self, messages: impl IntoIterator<Item = &'a Message<'a>>) {
        self.event_ids.extend(messages.into_iter().map(|message| message.event.id.clone()));
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::Unavailable(cause.to_string())
}

enum Producer {
    Kafka(Kafka),
    RocketMq(RocketMq),
}

pub struct Broker {
    kind: Kind,
    /// Dropped at any failure. With the uptime at which it was connected.
    producer: Option<(Producer, Duration)>,
    acks: Acks,
}

impl Broker {
    pub fn new(kind: Kind) -> Self {
        Self { kind, producer: None, acks: Acks::default() }
    }

    pub async fn deliver(
        &mut self,
        platform: &Platform,
        settings: &Settings,
        events: &[&CloudEvent],
    ) -> Progress {
        if let Some(until) = self.acks.throttled_until {
            tokio::time::sleep_until(until.min(Instant::now() + MAX_WAIT_PER_ROUND)).await;
            if until > Instant::now() {
                return (0, None);
            }
        }
        let offered: HashSet<_> = events.iter().map(|event| &event.id).collect();
        self.acks.event_ids.retain(|id| offered.contains(id));
        let unsent = events.iter().copied().filter(|event| !self.acks.event_ids.contains(&event.id));
        let messages: Vec<_> = unsent.map(Message::new).collect();

        let name = match self.kind {
            Kind::Kafka => "kafka",
            Kind::RocketMq => "rocketmq",
            Kind::RedisStream | Kind::Webhook => "redis_stream",
        };
        let in_time = async {
            let sending = self.send(platform, settings, &messages);
            let sent = tokio::time::timeout(platform.bounds.broker_timeout, sending).await;
            sent.map_err(|_| failed("the broker did not answer in time"))?
        };
        let outcome = platform.metrics.dependency(name).time(in_time).await;
        let delivered = events.iter().take_while(|event| self.acks.event_ids.contains(&event.id)).count();
        (delivered, outcome.err().map(Into::into))
    }

    async fn send(
        &mut self,
        platform: &Platform,
        settings: &Settings,
        messages: &[Message<'_>],
    ) -> Result<()> {
        let now = platform.clock.uptime();
        let open = self.producer.take().filter(|(_, connected_at)| now < *connected_at + CONNECTION_LIFETIME);
        let (mut producer, connected_at) = match (open, self.kind, settings) {
            (Some(open), ..) => open,
            (None, Kind::Kafka, Settings { kafka: Some(kafka), .. }) => {
                (Producer::Kafka(Kafka::connect(kafka).await?), now)
            }
            (None, Kind::RocketMq, Settings { rocketmq: Some(rocketmq), .. }) => {
                (Producer::RocketMq(RocketMq::connect(rocketmq, platform.bounds.broker_timeout).await?), now)
            }
            (None, ..) => {
                append(platform, settings, messages).await?;
                self.acks.record(messages);
                return Ok(());
            }
        };
        match &mut producer {
            Producer::Kafka(kafka) => kafka.send(platform, messages, &mut self.acks).await?,
            Producer::RocketMq(rocketmq) => rocketmq.send(messages, &mut self.acks).await?,
        }
        self.producer = Some((producer, connected_at));
        Ok(())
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
