//! Ten thousand members race for a thousand vouchers, and an instance is killed in mid-sale.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures_util::StreamExt;
use parking_lot::Mutex;
use rand::prelude::*;
use reqwest::Method;
use serde_json::json;

use crate::harness::{Client, World, eventually, id};

const MEMBERS: i64 = 10_000;
const STOCK: usize = 1_000;
const CONNECTIONS: usize = 200;

/// The first of two instances gets `kill -9` when a third of the stock is sold. Each winner gets three answers.
async fn race(world: &World, queued: bool) {
    world.import_members(MEMBERS).await;
    let mut killed = world.serve(&[]).await;
    let survivor = world.serve(&[]).await;
    let sale = killed.new_sale(json!({"stock": STOCK, "queued": queued})).await;

    // The tries are shuffled in chunks, so that a member's three often run at once, on either instance.
    let mut tries: Vec<i64> = (1..=MEMBERS).flat_map(|member| [member; 3]).collect();
    let mut random = StdRng::seed_from_u64(4);
    tries.chunks_mut(CONNECTIONS).for_each(|chunk| chunk.shuffle(&mut random));
    let path = format!("/v1/sales/{sale}/orders");
    let told = Mutex::new(Vec::new());
    let try_once = async |(turn, member): (usize, i64)| {
        let mut jishi: &Client = if turn % 2 == 0 { &killed } else { &survivor };
        let reply = loop {
            match jishi.as_member(member).try_send(Method::POST, &path, "").await {
                Ok(reply) if reply.status != 503 => break reply,
                // As behind a load balancer: the outcome is unknown, and asking again is safe.
                _ => jishi = &survivor,
            }
            tokio::time::sleep(Duration::from_millis(1)).await;
        };
        let order = match reply.status {
            201 | 202 => id(&reply.json()),
            _ if reply.json()["code"] == "sold_out" => return,
            _ => reply.refused(409, "already_ordered")["order_id"].as_str().unwrap().to_owned(),
        };
        let mut told = told.lock();
        told.push((reply.status, member, order));
        if told.len() == STOCK {
            killed.signal("KILL");
        }
    };
    futures_util::stream::iter(tries.into_iter().enumerate())
        .for_each_concurrent(CONNECTIONS, &try_once)
        .await;

    eventually(0, async || survivor.remaining_in(&sale).await).await;
    let live: Vec<(i64, i64)> = world.query("SELECT member_id, id FROM sales_order WHERE status = 1").await;
    let winners: HashMap<_, _> = live.iter().map(|(member, order)| (*member, order.to_string())).collect();
    assert_eq!((live.len(), winners.len()), (STOCK, STOCK), "the orders, and their members");
    let told = told.into_inner();
    for (status, member, order) in told.iter().filter(|(_, member, order)| winners.get(member) != Some(order))
    {
        // A slow Redis sends orders down the direct path, and they may overtake a 202.
        assert!(queued && *status != 201, "member {member} has lost order {order}");
        eventually("rejected", async || survivor.status_of(order).await).await;
    }
    let informed: HashSet<_> = told.iter().map(|(_, _, order)| order).collect();
    assert!(winners.values().all(|order| informed.contains(order)), "a winner was never told");
    assert_eq!(world.count_events("jishi.order.created").await, STOCK as i64);
    assert_eq!(killed.exit_code().await, None);
}

async fn a_direct_sale_sells_exactly_its_stock_through_a_kill(world: &World) {
    race(world, false).await;
}

async fn a_queued_sale_sells_exactly_its_stock_through_a_kill(world: &World) {
    race(world, true).await;
}

stacks! {
    both: a_direct_sale_sells_exactly_its_stock_through_a_kill;
    mysql: a_queued_sale_sells_exactly_its_stock_through_a_kill;
}
