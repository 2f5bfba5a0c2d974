//! A crowd buys from a queued sale on two instances, while Redis or a consumer fails.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures_util::future::{join, join_all};
use jishi_platform::db::Sql;
use serde_json::json;

use crate::harness::{Client, World, eventually, id};

const STOCK: usize = 600;
const CONNECTIONS: usize = 40;
const MEMBERS: usize = 2_000;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    KilledForGood,
    KilledAndBackEmpty,
    Flushed,
    /// Back as it was when a sixth of the stock was sold.
    Restored,
}

async fn sell_through(world: &mut World, fault: Fault) {
    world.import_members(MEMBERS as i64).await;
    let instances = [world.serve(&[]).await, world.serve(&[]).await];
    let jishi: &Client = &instances[0];
    let sale = jishi.new_sale(json!({"stock": STOCK, "queued": true})).await;
    // Admissions wait at `allowed`, so that a fast machine cannot finish before the fault.
    let told = RefCell::new(Vec::new());
    let allowed = Cell::new(STOCK / 3);
    let is_over = Cell::new(false);

    // Members come round again, as those do whose order was lost or refused. One in ten cancels.
    let buy = async |connection: usize| {
        for member in (connection..MEMBERS).step_by(CONNECTIONS).cycle().take_while(|_| !is_over.get()) {
            tokio::time::sleep(Duration::from_millis(5)).await;
            if told.borrow().len() >= allowed.get() {
                continue;
            }
            let client = instances[connection % 2].as_member(member as i64 + 1);
            let reply = client.order(&sale).await;
            assert!(matches!(reply.status, 201 | 202 | 409 | 503), "{}", reply.text);
            if reply.status < 300 {
                let order = id(&reply.json());
                let turn = told.borrow().len();
                told.borrow_mut().push((reply.status, order.clone()));
                if turn % 10 == 0 && turn < STOCK {
                    client.cancel(&order).await;
                }
            }
        }
    };
    let redis = world.redis.as_mut().unwrap();
    let disaster = async {
        let sold = async |count| eventually(true, async || told.borrow().len() >= count).await;
        sold(STOCK / 6).await;
        if fault == Fault::Restored {
            redis.call::<()>("SAVE").await;
        }
        allowed.set(STOCK * 2 / 3);
        sold(STOCK / 2).await;
        match fault {
            Fault::Flushed => redis.call::<()>("FLUSHALL").await,
            _ => redis.kill(),
        }
        allowed.set(usize::MAX);
        if matches!(fault, Fault::KilledAndBackEmpty | Fault::Restored) {
            eventually(true, async || told.borrow().iter().any(|(status, _)| *status == 201)).await;
            allowed.set(0);
            redis.restart().await;
            join_all(instances.iter().map(|jishi| jishi.wait_for_redis(true))).await;
            allowed.set(usize::MAX);
        }
        sold(STOCK + 1).await;
        eventually(0, async || jishi.remaining_in(&sale).await).await;
        is_over.set(true);
    };
    join(join_all((0..CONNECTIONS).map(buy)), disaster).await;

    // A last cancellation may have freed a unit.
    let mut latecomers = (1..=MEMBERS as i64).rev();
    eventually(0, async || {
        jishi.as_member(latecomers.next().unwrap()).order(&sale).await;
        jishi.remaining_in(&sale).await
    })
    .await;
    let live: Vec<i64> = world.query("SELECT member_id FROM sales_order WHERE status = 1").await;
    assert_eq!(
        (live.len(), HashSet::<_>::from_iter(&live).len()),
        (STOCK, STOCK),
        "the orders, and their members"
    );
    let stored: HashMap<i64, i64> =
        world.query("SELECT id, status FROM sales_order").await.into_iter().collect();
    let acknowledged: Vec<_> = told.into_inner().into_iter().filter(|(status, _)| *status == 201).collect();
    assert!(fault == Fault::Flushed || !acknowledged.is_empty());
    for (_, order) in acknowledged {
        assert!(matches!(stored.get(&order.parse().unwrap()), Some(1 | 4)), "order {order} is lost");
    }
    let events =
        world.count_events("jishi.order.created").await + world.count_events("jishi.order.rejected").await;
    // The gate may have accepted a last order that the database rejects between these reads.
    let orders = stored.len()..=world.query::<i64>("SELECT id FROM sales_order").await.len();
    assert!(orders.contains(&(events as usize)), "{events} events for {orders:?} orders");
    assert_eq!(world.drifts().await, [""; 0]);
}

async fn all_the_stock_sells_when_redis_is_killed_for_good(world: &mut World) {
    sell_through(world, Fault::KilledForGood).await;
}

async fn all_the_stock_sells_when_redis_comes_back_empty(world: &mut World) {
    sell_through(world, Fault::KilledAndBackEmpty).await;
}

async fn all_the_stock_sells_when_redis_is_flushed(world: &mut World) {
    sell_through(world, Fault::Flushed).await;
}

async fn all_the_stock_sells_when_redis_is_restored_from_an_older_snapshot(world: &mut World) {
    sell_through(world, Fault::Restored).await;
}

async fn each_202_that_a_killed_consumer_held_ends_exactly_once(world: &mut World) {
    world.import_members(MEMBERS as i64).await;
    let mut doomed = world.serve(&[]).await;
    let sale = doomed.new_sale(json!({"stock": 100, "queued": true})).await;
    doomed.as_member(101).win(&sale).await;

    // The consumer reads, and then waits for this lock. Ten units vanish under it.
    let mut rival = world.db.begin().await.unwrap();
    rival
        .execute(Sql::new("UPDATE sales_sale SET stock = 90, remaining = 89, stock_version = 9"))
        .await
        .unwrap();
    let mut accepted = Vec::new();
    for member in 1..=99 {
        accepted.push(id(&doomed.as_member(member).order(&sale).await.is(202)));
    }
    let pending = format!("XPENDING jishi:sales:orders:{{{sale}}} jishi - + 100");
    eventually(false, async || world.redis().call::<Vec<redis::Value>>(&pending).await.is_empty()).await;
    doomed.signal("KILL");
    assert_eq!(doomed.exit_code().await, None);
    rival.commit().await.unwrap();

    let jishi = world.serve(&[]).await;
    let _other = world.serve(&[]).await;
    eventually(0, async || world.redis().call::<i64>(&format!("XLEN jishi:sales:orders:{{{sale}}}")).await)
        .await;
    eventually(100, async || {
        jishi.events("jishi.order.created").await.len() + jishi.events("jishi.order.rejected").await.len()
    })
    .await;
    let created = jishi.events("jishi.order.created").await;
    let rejected = jishi.events("jishi.order.rejected").await;
    assert_eq!((created.len(), rejected.len()), (90, 10));
    for order in accepted {
        let own: Vec<_> =
            created.iter().chain(&rejected).filter(|event| event["data"]["order_id"] == order).collect();
        assert_eq!(own.len(), 1);
        assert_eq!(jishi.status_of(&order).await, own[0]["data"]["status"]);
    }
}

stacks! {
    mysql: all_the_stock_sells_when_redis_is_killed_for_good, all_the_stock_sells_when_redis_comes_back_empty,
        all_the_stock_sells_when_redis_is_flushed, all_the_stock_sells_when_redis_is_restored_from_an_older_snapshot,
        each_202_that_a_killed_consumer_held_ends_exactly_once;
}
