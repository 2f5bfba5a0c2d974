//! RocketMQ's faults, played by servers on loopback that answer as its source does. `brokers` has the real one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

use crate::harness::{Instance, World, eventually, free_port};

const SINK: &str = "/v1/admin/sinks/3";
const QUEUES: i64 = 2;

#[derive(Default)]
struct State {
    code: i32,
    body: String,
    /// The key of each message that was stored, with its queue.
    stored: Vec<(String, String)>,
    connections: Vec<JoinHandle<std::io::Result<()>>>,
}

/// A name server or a broker. It gives every request the same answer.
struct Mock {
    address: String,
    state: Arc<Mutex<State>>,
}

impl Mock {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mock = Self { address: listener.local_addr().unwrap().to_string(), state: Arc::default() };
        let state = mock.state.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let connection = tokio::spawn(serve(stream, state.clone()));
                state.lock().connections.push(connection);
            }
        });
        mock
    }

    /// Each group is its brokers' ids and addresses. The ids have no quotes, as before 4.9.4.
    fn route_to(&self, groups: &[&[(i32, &str)]]) {
        let mut brokers = Vec::new();
        let mut queues = Vec::new();
        for (number, group) in groups.iter().enumerate() {
            let addresses = Vec::from_iter(group.iter().map(|(id, address)| format!(r#"{id}:"{address}""#)));
            brokers.push(format!(
                r#"{{"brokerAddrs":{{{}}},"brokerName":"broker-{number}"}}"#,
                addresses.join(",")
            ));
            queues
                .push(json!({"brokerName": format!("broker-{number}"), "perm": 6, "writeQueueNums": QUEUES}));
        }
        self.state.lock().body = format!(
            r#"{{"brokerDatas":[{}],"filterServerTable":{{}},"queueDatas":{}}}"#,
            brokers.join(","),
            json!(queues)
        );
    }

    fn answer(&self, code: i32) {
        self.state.lock().code = code;
    }

    fn take_stored(&self) -> Vec<(String, String)> {
        std::mem::take(&mut self.state.lock().stored)
    }
}

async fn serve(mut stream: TcpStream, state: Arc<Mutex<State>>) -> std::io::Result<()> {
    loop {
        let mut frame = vec![0; stream.read_u32().await? as usize - 4];
        let header_bytes = stream.read_u32().await? as usize;
        stream.read_exact(&mut frame).await?;
        let request: Value = serde_json::from_slice(&frame[..header_bytes])?;
        let (header, body) = {
            let mut state = state.lock();
            if matches!(state.code, 0 | 10..=12) {
                for rest in String::from_utf8_lossy(&frame[header_bytes..]).split("\u{2}KEYS\u{1}").skip(1) {
                    let key = rest.split('\u{2}').next().unwrap().to_owned();
                    state.stored.push((key, request["extFields"]["queueId"].to_string()));
                }
            }
            (
                json!({"code": state.code, "opaque": request["opaque"], "flag": 1}).to_string(),
                state.body.clone(),
            )
        };
        let lengths =
            [4 + header.len() + body.len(), header.len()].map(|length| (length as u32).to_be_bytes());
        stream.write_all(&[lengths.as_flattened(), header.as_bytes(), body.as_bytes()].concat()).await?;
    }
}

async fn start(world: &mut World, groups: &[&[(i32, &str)]]) -> (Instance, Mock) {
    let name_server = Mock::start().await;
    name_server.route_to(groups);
    (world.set("JISHI_ROCKETMQ_NAME_SERVERS", &name_server.address).start().await, name_server)
}

async fn all_are_delivered(jishi: &Instance) {
    jishi.get("/v1/events").await.is(200);
    eventually(0, async || jishi.get(SINK).await.is(200)["lag_events"].clone()).await;
}

async fn failures(jishi: &Instance) -> f64 {
    jishi.metric(r#"jishi_dependency_seconds_count{dependency="rocketmq",result="error"}"#).await
}

async fn a_group_without_a_master_moves_only_its_own_keys(world: &mut World) {
    let [first, second] = [Mock::start().await, Mock::start().await];
    let (jishi, name_server) = start(world, &[&[(0, &first.address)], &[(0, &second.address)]]).await;
    jishi.new_members(1..=20).await;
    all_are_delivered(&jishi).await;
    let homes = BTreeSet::from_iter(first.take_stored());
    assert!(!homes.is_empty() && !second.take_stored().is_empty());

    // The name server has only a slave of the group, or it has not noticed yet that the master is gone.
    let dead = format!("127.0.0.1:{}", free_port());
    for (round, group) in
        [&[(1, &*second.address)][..], &[(0, &dead), (1, &second.address)]].into_iter().enumerate()
    {
        name_server.route_to(&[&[(0, &first.address)], group]);
        world.advance(Duration::from_secs(31));
        for id in 1..=20 {
            jishi.edit_member(id, json!({"signature": round.to_string()})).await.is(200);
        }
        all_are_delivered(&jishi).await;
        let stored = BTreeSet::from_iter(first.take_stored());
        assert_eq!(stored.len(), 20);
        assert!(stored.is_superset(&homes));
        assert_eq!(second.take_stored(), []);
    }
}

async fn a_batch_that_was_stored_is_not_sent_again(world: &mut World) {
    let broker = Mock::start().await;
    let (jishi, _) = start(world, &[&[(0, &broker.address)]]).await;
    for code in 10..=12 {
        broker.answer(code);
        jishi.new_member(code.into()).await;
        all_are_delivered(&jishi).await;
    }
    assert_eq!(Vec::from_iter(broker.take_stored().into_iter().map(|(key, _)| key)), ["10", "11", "12"]);
}

async fn while_one_master_refuses_the_other_gets_no_event_twice(world: &mut World) {
    let [well, full] = [Mock::start().await, Mock::start().await];
    full.answer(14);
    let (jishi, _) = start(world, &[&[(0, &well.address)], &[(0, &full.address)]]).await;
    jishi.new_members(1..=20).await;
    eventually(true, async || failures(&jishi).await >= 3.0).await;
    assert!(jishi.get(SINK).await.text.contains("answered 14"));
    full.answer(0);
    all_are_delivered(&jishi).await;
    let stored = [well.take_stored(), full.take_stored()].concat();
    assert_eq!(stored.len(), 20);
    assert_eq!(BTreeMap::from_iter(stored).len(), 20);
}

async fn a_connection_that_the_broker_closed_as_idle_is_no_failure(world: &mut World) {
    let broker = Mock::start().await;
    let (jishi, _) = start(world, &[&[(0, &broker.address)]]).await;
    jishi.new_member(1).await;
    all_are_delivered(&jishi).await;
    world.advance(Duration::from_secs(120));
    broker.state.lock().connections.iter().for_each(JoinHandle::abort);
    jishi.new_member(2).await;
    all_are_delivered(&jishi).await;
    assert_eq!(broker.take_stored().len(), 2);
    assert_eq!(failures(&jishi).await, 0.0);
}

stacks! {
    both: a_group_without_a_master_moves_only_its_own_keys, a_batch_that_was_stored_is_not_sent_again,
        while_one_master_refuses_the_other_gets_no_event_twice,
        a_connection_that_the_broker_closed_as_idle_is_no_failure;
}
