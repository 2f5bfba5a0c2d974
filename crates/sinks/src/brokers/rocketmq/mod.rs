//! A RocketMQ producer. A message's tag is the event's type, and its key picks the queue.

mod remoting;
mod route;
mod settings;

use std::time::Duration;

use futures_util::future::join_all;
use jishi_kernel::Result;

pub use self::remoting::AccessKey;
use self::remoting::{Remoting, SUCCESS};
use self::route::BrokerGroup;
pub use self::settings::RocketMqSettings;
use super::model::{Acks, BrokerMessage, broker_error, group_by};

const SEND_MESSAGE: i32 = 10;
const FLUSH_DISK_TIMEOUT: i32 = 10;
const SLAVE_NOT_AVAILABLE: i32 = 11;
const FLUSH_SLAVE_TIMEOUT: i32 = 12;
/// With each of these the master has stored the batch, so sending it again would store it twice.
const STORED: [i32; 4] = [SUCCESS, FLUSH_DISK_TIMEOUT, SLAVE_NOT_AVAILABLE, FLUSH_SLAVE_TIMEOUT];

pub struct RocketMq {
    topic: String,
    masters: Vec<Remoting>,
    /// The queues that have a master.
    live_queues: Vec<Queue>,
    /// Every queue of the route, as its index in `live_queues` if it has one.
    all_queues: Vec<Option<usize>>,
    has_warned: bool,
}

#[derive(Clone, Copy)]
struct Queue {
    /// Its index in `masters`.
    master: usize,
    id: u16,
}

/// One message of a batch: its length, two unused words, its flag, its body and its properties.
fn encode(BrokerMessage { event, key, json }: &BrokerMessage) -> Vec<u8> {
    let unique = format!("{:032X}", event.id.parse::<i64>().unwrap_or_default());
    let properties = [("TAGS", &event.kind), ("KEYS", key), ("__SHARDINGKEY", key), ("UNIQ_KEY", &unique)];
    let properties: String =
        properties.iter().map(|(name, value)| format!("{name}\u{1}{value}\u{2}")).collect();
    let words =
        [22 + json.len() + properties.len(), 0, 0, 0, json.len()].map(|word| (word as u32).to_be_bytes());
    [words.as_flattened(), json.as_bytes(), &(properties.len() as u16).to_be_bytes(), properties.as_bytes()]
        .concat()
}

async fn connect_master(
    group: &BrokerGroup,
    settings: &RocketMqSettings,
    timeout: Duration,
) -> Result<Remoting> {
    let address =
        group.master_address.as_ref().ok_or_else(|| broker_error(format!("{} has no master", group.name)))?;
    let connecting = tokio::time::timeout(timeout, Remoting::connect(address, settings.access_key.clone()));
    connecting.await.map_err(|_| broker_error(format!("{address} did not answer in time")))?
}

impl RocketMq {
    /// A group whose master is gone is left out. Waiting for it takes at most a third of the `timeout`.
    pub async fn connect(settings: &RocketMqSettings, timeout: Duration) -> Result<Self> {
        let groups = route::writable_groups(settings).await?;
        let mut connecting = Vec::new();
        for group in &groups {
            connecting.push(connect_master(group, settings, timeout / 3));
        }
        let mut producer = Self {
            topic: settings.topic.name.clone(),
            masters: Vec::new(),
            live_queues: Vec::new(),
            all_queues: Vec::new(),
            has_warned: false,
        };
        let mut fault = broker_error(format!("the topic {} has no queue that takes writes", producer.topic));
        for (group, master) in groups.iter().zip(join_all(connecting).await) {
            match master {
                Ok(master) => producer.add_group(master, group.queue_count),
                Err(error) => {
                    tracing::warn!(group = group.name, %error, "a RocketMQ broker group is left out");
                    producer.all_queues.extend((0..group.queue_count).map(|_| None));
                    fault = error;
                }
            }
        }
        if producer.live_queues.is_empty() { Err(fault) } else { Ok(producer) }
    }

    fn add_group(&mut self, master: Remoting, queue_count: u16) {
        for id in 0..queue_count {
            self.all_queues.push(Some(self.live_queues.len()));
            self.live_queues.push(Queue { master: self.masters.len(), id });
        }
        self.masters.push(master);
    }

    /// Only the keys of a group without a master move. The others keep their queues, and so their order.
    fn queue_of(&self, message: &BrokerMessage) -> usize {
        let own = self.all_queues[message.partition(self.all_queues.len())];
        own.unwrap_or_else(|| message.partition(self.live_queues.len()))
    }

    pub async fn send(&mut self, messages: &[BrokerMessage<'_>], acks: &mut Acks) -> Result<()> {
        for (index, batch) in group_by(messages, |message| self.queue_of(message)) {
            let queue = self.live_queues[index];
            let fields = [
                ("producerGroup", "jishi".to_owned()),
                ("topic", self.topic.clone()),
                ("queueId", queue.id.to_string()),
                ("batch", "true".into()),
                ("bornTimestamp", batch[0].event.time.as_millis().to_string()),
                ("properties", "WAIT\u{1}true\u{2}".into()),
                ("defaultTopic", "TBW102".into()),
                ("defaultTopicQueueNums", "4".into()),
                ("sysFlag", "0".into()),
                ("flag", "0".into()),
            ];
            let body: Vec<u8> = batch.iter().copied().flat_map(encode).collect();
            let answer = self.masters[queue.master].call(SEND_MESSAGE, fields.into(), &body, &STORED).await?;
            acks.record(batch);
            if answer.code != SUCCESS && !self.has_warned {
                tracing::warn!(
                    code = answer.code,
                    "RocketMQ stored events, but did not flush or replicate them in time"
                );
                self.has_warned = true;
            }
        }
        Ok(())
    }
}
