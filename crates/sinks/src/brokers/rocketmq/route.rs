//! Where a topic's queues are, according to the name servers.

use std::collections::BTreeMap;

use futures_util::future::select_ok;
use jishi_kernel::Result;
use serde::Deserialize;

use super::remoting::{Remoting, SUCCESS};
use super::settings::RocketMqSettings;
use crate::brokers::model::broker_error;

const GET_ROUTE: i32 = 105;
const WRITABLE: i32 = 2;
const MASTER: &str = "0";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Route {
    broker_datas: Vec<BrokerData>,
    queue_datas: Vec<QueueData>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BrokerData {
    broker_name: String,
    broker_addrs: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct QueueData {
    broker_name: String,
    write_queue_nums: u16,
    perm: i32,
}

/// A master and its slaves.
pub struct BrokerGroup {
    pub name: String,
    pub master_address: Option<String>,
    pub queue_count: u16,
}

/// The groups whose queues take writes, by name, from the first name server that answers.
pub async fn writable_groups(settings: &RocketMqSettings) -> Result<Vec<BrokerGroup>> {
    let mut asking = Vec::new();
    for server in &settings.topic.servers {
        asking.push(Box::pin(fetch_route(server, settings)));
    }
    let (route, _) = select_ok(asking).await?;
    let mut groups = Vec::new();
    for queues in route.queue_datas.iter().filter(|queues| queues.perm & WRITABLE != 0) {
        let brokers = route.broker_datas.iter().find(|brokers| brokers.broker_name == queues.broker_name);
        groups.push(BrokerGroup {
            name: queues.broker_name.clone(),
            master_address: brokers.and_then(|brokers| brokers.broker_addrs.get(MASTER)).cloned(),
            queue_count: queues.write_queue_nums,
        });
    }
    groups.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(groups)
}

async fn fetch_route(server: &str, settings: &RocketMqSettings) -> Result<Route> {
    let mut name_server = Remoting::connect(server, settings.access_key.clone()).await?;
    let fields = [("topic", settings.topic.name.clone())].into();
    let answer = name_server.call(GET_ROUTE, fields, &[], &[SUCCESS]).await?;
    let json = quote_number_keys(&String::from_utf8_lossy(&answer.body));
    serde_json::from_str(&json)
        .map_err(|error| broker_error(format!("{server} sent an unreadable route: {error}")))
}

/// Name servers write `{0:"host:port"}`. Only those from 4.9.4 on can be asked for standard JSON.
fn quote_number_keys(json: &str) -> String {
    let quote = |piece: &str| match piece.split_once(':') {
        Some((key, value)) if key.parse::<i64>().is_ok() => format!("\"{key}\":{value}"),
        _ => piece.to_owned(),
    };
    json.split_inclusive(['{', ',']).map(quote).collect()
}
