//! Delivering to brokers, a batch at a time. After a failure, only what was not acknowledged is sent again.

use std::collections::HashSet;
use std::sync::LazyLock;
use std::time::Duration;

use jishi_kernel::Result;
use jishi_platform::Platform;
use jishi_platform::outbox::CloudEvent;
use redis::Script;
use tokio::time::Instant;

use crate::brokers::{Acks, BrokerMessage, Kafka, RocketMq, broker_error};
use crate::delivery::Progress;
use crate::model::Kind;
use crate::settings::Settings;

/// After this the route is looked up and connected again. RocketMQ closes a connection that is idle for 120 s.
const CONNECTION_LIFETIME: Duration = Duration::from_secs(30);
/// A longer throttle is waited out over several rounds, each of which renews the sink's lease.
const MAX_WAIT_PER_ROUND: Duration = Duration::from_secs(1);

static APPEND: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("append.lua")));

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
                return Progress::default();
            }
        }
        let offered: HashSet<_> = events.iter().map(|event| &event.id).collect();
        self.acks.event_ids.retain(|id| offered.contains(id));
        let unsent = events.iter().copied().filter(|event| !self.acks.event_ids.contains(&event.id));
        let messages: Vec<_> = unsent.map(BrokerMessage::new).collect();

        let name = match self.kind {
            Kind::Kafka => "kafka",
            Kind::RocketMq => "rocketmq",
            Kind::RedisStream | Kind::Webhook => "redis_stream",
        };
        let in_time = async {
            let sending = self.send(platform, settings, &messages);
            let sent = tokio::time::timeout(platform.bounds.broker_timeout, sending).await;
            sent.map_err(|_| broker_error("the broker did not answer in time"))?
        };
        let outcome = platform.metrics.dependency(name).time(in_time).await;
        let delivered = events.iter().take_while(|event| self.acks.event_ids.contains(&event.id)).count();
        Progress { delivered, failure: outcome.err().map(Into::into) }
    }

    async fn send(
        &mut self,
        platform: &Platform,
        settings: &Settings,
        messages: &[BrokerMessage<'_>],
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

async fn append(platform: &Platform, settings: &Settings, messages: &[BrokerMessage<'_>]) -> Result<()> {
    let link = platform.redis.link().ok_or_else(|| broker_error(platform.redis.why_absent()))?;
    let mut script = APPEND.key(platform.redis.key("events:stream", 0));
    script.arg(settings.stream_entries);
    for BrokerMessage { event, key, json } in messages {
        script.arg(&event.kind).arg(key).arg(json);
    }
    link.run(&script).await
}
