//! A Kafka producer, which waits for every in-sync replica's acknowledgement.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures_util::StreamExt;
use futures_util::future::select_ok;
use futures_util::stream::FuturesUnordered;
use jishi_kernel::{Result, Timestamp, boxed};
use jishi_platform::Platform;
use kafka_protocol::ResponseError;
use kafka_protocol::messages::metadata_request::MetadataRequestTopic;
use kafka_protocol::messages::produce_request::{PartitionProduceData, TopicProduceData};
use kafka_protocol::messages::{
    ApiKey, BrokerId, MetadataRequest, MetadataResponse, ProduceRequest, ProduceResponse, TopicName,
};
use kafka_protocol::protocol::StrBytes;
use kafka_protocol::records::{
    Compression, NO_PARTITION_LEADER_EPOCH, NO_PRODUCER_EPOCH, NO_PRODUCER_ID, NO_SEQUENCE, Record,
    RecordBatchEncoder, RecordEncodeOptions, TimestampType,
};
use tokio::time::Instant;

use super::connection::Connection;
use super::settings::KafkaSettings;
use crate::brokers::model::{Acks, BrokerMessage, broker_error, group_by};

/// Every broker from 1.0 to 4 has these versions.
const METADATA_VERSION: i16 = 4;
const PRODUCE_VERSION: i16 = 3;
const ALL_IN_SYNC_REPLICAS: i16 = -1;

pub struct Kafka {
    settings: KafkaSettings,
    /// By partition.
    leaders: Vec<BrokerId>,
    nodes: BTreeMap<BrokerId, Node>,
}

/// A broker, which is connected when it first gets a batch.
struct Node {
    address: String,
    connection: Option<Connection>,
}

/// The messages for each partition.
type Batches<'a> = BTreeMap<usize, Vec<&'a BrokerMessage<'a>>>;

fn topic_name(settings: &KafkaSettings) -> TopicName {
    TopicName(StrBytes::from_string(settings.topic.name.clone()))
}

async fn open_authenticated(address: &str, settings: &KafkaSettings) -> Result<Connection> {
    let mut connection = Connection::open(address, settings).await?;
    if let Some(sasl) = &settings.sasl {
        sasl.authenticate(&mut connection).await?;
    }
    Ok(connection)
}

/// From the first bootstrap broker that answers.
async fn metadata(settings: &KafkaSettings) -> Result<MetadataResponse> {
    let topic = MetadataRequestTopic::default().with_name(Some(topic_name(settings)));
    let request =
        &MetadataRequest::default().with_topics(Some(vec![topic])).with_allow_auto_topic_creation(false);
    let mut asking = Vec::new();
    for server in &settings.topic.servers {
        asking.push(Box::pin(async move {
            open_authenticated(server, settings)
                .await?
                .call(ApiKey::Metadata, METADATA_VERSION, request)
                .await
        }));
    }
    select_ok(asking).await.map(|(metadata, _)| metadata)
}

#[boxed]
impl Kafka {
    pub async fn connect(settings: &KafkaSettings) -> Result<Self> {
        let name = &settings.topic.name;
        let missing = || broker_error(format!("Kafka has no topic {name}; create it"));
        let mut metadata = metadata(settings).await?;
        let mut topic = metadata.topics.pop().ok_or_else(missing)?;
        match ResponseError::try_from_code(topic.error_code) {
            None if !topic.partitions.is_empty() => {}
            None | Some(ResponseError::UnknownTopicOrPartition) => return Err(missing()),
            Some(error) => return Err(broker_error(format!("Kafka refused the topic {name}: {error}"))),
        }
        topic.partitions.sort_by_key(|partition| partition.partition_index);
        let nodes = metadata.brokers.iter().map(|broker| {
            let address = format!("{}:{}", broker.host.as_str(), broker.port);
            (broker.node_id, Node { address, connection: None })
        });
        Ok(Self {
            settings: settings.clone(),
            leaders: topic.partitions.iter().map(|partition| partition.leader_id).collect(),
            nodes: nodes.collect(),
        })
    }

    /// One request goes to each leader, concurrently.
    pub async fn send(
        &mut self,
        platform: &Platform,
        messages: &[BrokerMessage<'_>],
        acks: &mut Acks,
    ) -> Result<()> {
        let mut outcome = Ok(());
        let mut by_leader = BTreeMap::<_, Batches>::new();
        for (partition, batch) in group_by(messages, |message| message.partition(self.leaders.len())) {
            let leader = self.leaders[partition];
            if self.nodes.contains_key(&leader) {
                by_leader.entry(leader).or_default().insert(partition, batch);
            } else {
                outcome = Err(broker_error(format!("partition {partition} has no leader")));
            }
        }
        let settings = &self.settings;
        let mut sending = FuturesUnordered::new();
        for (id, node) in &mut self.nodes {
            if let Some(batches) = by_leader.get(id) {
                let request = produce_request(platform, settings, batches)?;
                sending.push(async move { (batches, node.produce(settings, &request).await) });
            }
        }
        while let Some((batches, response)) = sending.next().await {
            outcome = outcome.and(response.and_then(|response| record_response(&response, batches, acks)));
        }
        outcome
    }
}

impl Node {
    async fn produce(
        &mut self,
        settings: &KafkaSettings,
        request: &ProduceRequest,
    ) -> Result<ProduceResponse> {
        let connection = match &mut self.connection {
            Some(connection) => connection,
            unopened => unopened.insert(open_authenticated(&self.address, settings).await?),
        };
        connection.call(ApiKey::Produce, PRODUCE_VERSION, request).await
    }
}

fn produce_request(
    platform: &Platform,
    settings: &KafkaSettings,
    batches: &Batches,
) -> Result<ProduceRequest> {
    let mut partitions = Vec::new();
    for (partition, batch) in batches {
        let data = PartitionProduceData::default().with_index(*partition as i32);
        partitions.push(data.with_records(Some(encode(batch, platform.clock.now())?)));
    }
    let topic = TopicProduceData::default().with_name(topic_name(settings)).with_partition_data(partitions);
    Ok(ProduceRequest::default()
        .with_acks(ALL_IN_SYNC_REPLICAS)
        .with_timeout_ms(platform.bounds.broker_timeout.as_millis() as i32)
        .with_topic_data(vec![topic]))
}

fn encode(batch: &[&BrokerMessage], now: Timestamp) -> Result<Bytes> {
    let mut records = Vec::with_capacity(batch.len());
    for (offset, message) in (0..).zip(batch) {
        let content_type = Bytes::from_static(b"application/cloudevents+json");
        records.push(Record {
            transactional: false,
            control: false,
            delete_horizon: false,
            partition_leader_epoch: NO_PARTITION_LEADER_EPOCH,
            producer_id: NO_PRODUCER_ID,
            producer_epoch: NO_PRODUCER_EPOCH,
            timestamp_type: TimestampType::Creation,
            offset: i64::from(offset),
            // The encoder keeps records in one batch only while these rise with the offsets.
            sequence: NO_SEQUENCE + offset,
            // Kafka 4 refuses a time that is over an hour ahead, as an event's is after a clock was wrong.
            timestamp: message.event.time.min(now).as_millis(),
            key: Some(message.key.clone().into()),
            value: Some(message.json.clone().into()),
            headers: [(StrBytes::from_static_str("content-type"), Some(content_type))].into_iter().collect(),
        });
    }
    let mut encoded = BytesMut::new();
    let options = RecordEncodeOptions { version: 2, compression: Compression::None };
    RecordBatchEncoder::encode(&mut encoded, &records, &options).map_err(broker_error)?;
    Ok(encoded.freeze())
}

/// A throttled request was stored all the same. The throttle only delays the next one.
fn record_response(response: &ProduceResponse, batches: &Batches, acks: &mut Acks) -> Result<()> {
    if response.throttle_time_ms > 0 {
        let until = Instant::now() + Duration::from_millis(response.throttle_time_ms as u64);
        acks.throttled_until = acks.throttled_until.max(Some(until));
    }
    let mut outcome = Ok(());
    for (partition, batch) in batches {
        let mut answers = response.responses.iter().flat_map(|topic| &topic.partition_responses);
        let answer = answers.find(|answer| answer.index == *partition as i32);
        match answer.map(|answer| ResponseError::try_from_code(answer.error_code)) {
            Some(None) => acks.record(batch.iter().copied()),
            Some(Some(error)) => {
                outcome = Err(broker_error(format!("partition {partition} answered {error}")))
            }
            None => outcome = Err(broker_error(format!("partition {partition} did not answer"))),
        }
    }
    outcome
}
