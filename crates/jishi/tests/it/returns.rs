//! Cancelling, expiry and refund put a unit back on sale, once.

use std::time::Duration;

use futures_util::future::join_all;
use jishi_platform::db::Sql;
use serde_json::json;

use crate::harness::{Cut, Proxy, World, eventually, id};

const MINUTE: Duration = Duration::from_secs(60);

async fn a_member_orders_cancels_and_orders_again(world: &World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    for queued in [false, true] {
        let sale = jishi.new_sale(json!({"stock": 1, "queued": queued})).await;
        // The order may still be queued.
        let first = id(&members[0].order(&sale).await.json());
        members[1].cancel(&first).await.refused(404, "not_found");
        assert_eq!(members[0].cancel(&first).await.is(200)["status"], "cancelled");
        let second = members[0].win(&sale).await;
        assert_ne!(second, first);

        // The first order's second cancellation must not free the second order's unit.
        members[0].cancel(&first).await.is(200);
        members[1].order(&sale).await.refused(409, "sold_out");
        jishi.pay(&second, &second, 990).await.is(200);
        members[0].cancel(&second).await.refused(409, "order_closed");
    }
}

async fn each_way_out_returns_one_unit_to_every_instance(world: &World) {
    let first = world.start().await;
    let second = world.start().await;
    first.new_members(1..=3).await;
    for (queued, way) in [false, true]
        .into_iter()
        .flat_map(|queued| ["cancelled", "expired", "refunded"].map(|way| (queued, way)))
    {
        let sale = first.new_sale(json!({"stock": 1, "queued": queued, "pay_within_seconds": 60})).await;
        let order = first.as_member(1).win(&sale).await;
        let instances = [&first, &second].repeat(3);
        for jishi in &instances {
            jishi.as_member(2).order(&sale).await.refused(409, "sold_out");
        }
        let replies = match way {
            "cancelled" => {
                join_all(instances.iter().map(async |jishi| jishi.as_member(1).cancel(&order).await)).await
            }
            "refunded" => {
                first.pay(&order, &order, 990).await.is(200);
                join_all(instances.iter().map(|jishi| jishi.refund(&order))).await
            }
            _ => {
                world.advance(MINUTE);
                Vec::new()
            }
        };
        assert!(replies.iter().all(|reply| reply.is(200)["status"] == way));
        eventually(way, async || second.status_of(&order).await).await;

        let next = second.as_member(2).win_once_free(&sale).await;
        first.pay(&next, &next, 990).await.is(200);
        for jishi in &instances {
            jishi.as_member(3).order(&sale).await.refused(409, "sold_out");
        }
        let events = first.events(&format!("jishi.order.{way}")).await;
        assert_eq!(events.iter().filter(|event| event["data"]["order_id"] == order).count(), 1);
    }
    assert_eq!(world.drifts().await, [""; 0]);
}

async fn an_order_expires_at_its_own_deadline_though_nothing_was_running(world: &World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    let sale = jishi.new_sale(json!({"pay_within_seconds": 60})).await;
    let hurried = members[0].win(&sale).await;
    jishi.edit_sale(&sale, json!({"pay_within_seconds": 600})).await.is(200);
    let patient = members[1].win(&sale).await;
    jishi.stop().await;

    world.advance(2 * MINUTE);
    let jishi = world.start().await;
    eventually("expired", async || jishi.status_of(&hurried).await).await;
    assert_eq!(
        (jishi.status_of(&patient).await, jishi.remaining_in(&sale).await),
        (json!("pending_payment"), 9)
    );
    jishi.as_member(1).cancel(&hurried).await.refused(409, "order_closed");
}

async fn a_sale_that_is_stuck_holds_up_no_other_expiry(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let mut sales = Vec::new();
    for _ in 0..9 {
        sales.push(jishi.new_sale(json!({"pay_within_seconds": 60})).await);
        member.win(&sales[sales.len() - 1]).await;
    }
    // The stuck sale has more overdue orders than one read takes, and they have the earliest deadlines.
    world.copy_first_order(1500, 1).await;
    let mut rival = world.db.begin().await.unwrap();
    let lock = Sql::new("SELECT id FROM sales_sale WHERE id = ?").bind(sales[0].parse::<i64>().unwrap());
    rival.all::<i64>(lock.for_update()).await.unwrap();
    world.advance(2 * MINUTE);
    eventually(8, async || world.count("sales_order WHERE status = 5").await).await;
    drop(rival);
    eventually(0, async || world.count("sales_order WHERE status = 1").await).await;
}

async fn without_redis_the_buyer_of_a_returned_unit_is_known_everywhere_at_once(world: &mut World) {
    world.set("JISHI_REDIS_URL", "");
    let first = world.start().await;
    let second = world.start().await;
    first.new_members(1..=2).await;
    let sale = first.new_sale(json!({"stock": 1})).await;
    let mut order = first.as_member(1).win(&sale).await;
    for (leaving, coming) in [(1, 2), (2, 1)].repeat(2) {
        for _ in 0..20 {
            second.as_member(coming).order(&sale).await.refused(409, "sold_out");
        }
        first.as_member(leaving).cancel(&order).await.is(200);
        order = id(&first.as_member(coming).order(&sale).await.is(201));
        assert_eq!(
            second.as_member(coming).order(&sale).await.refused(409, "already_ordered")["order_id"],
            order
        );
    }
}

async fn a_cancellation_whose_commit_goes_unanswered_returns_one_unit(world: &mut World) {
    let proxy = Proxy::install(world, "INTO sales_gate_return", Cut::AfterCommit).await;
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    let sale = jishi.new_sale(json!({"stock": 1, "queued": true})).await;
    let order = members[0].win(&sale).await;
    eventually(200, async || members[0].cancel(&order).await.status).await;
    assert!(proxy.has_cut());
    members[0].win_once_free(&sale).await;
    members[1].order(&sale).await.refused(409, "sold_out");
    assert_eq!(jishi.events("jishi.order.cancelled").await.len(), 1);
    eventually(0, async || world.count("sales_gate_return").await).await;
}

async fn a_unit_freed_while_redis_hangs_reaches_the_gate(world: &mut World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    let sale = jishi.new_sale(json!({"stock": 1, "queued": true})).await;
    let order = members[0].win(&sale).await;
    world.redis().hang();
    members[0].cancel(&order).await.is(200);
    jishi.wait_for_redis(false).await;
    assert_eq!(world.count("sales_gate_return").await, 1);
    world.redis().resume();
    jishi.wait_for_redis(true).await;
    eventually(0, async || world.count("sales_gate_return").await).await;
    members[0].order(&sale).await.is(202);
    members[1].order(&sale).await.refused(409, "sold_out");
}

stacks! {
    both: a_member_orders_cancels_and_orders_again, each_way_out_returns_one_unit_to_every_instance,
        an_order_expires_at_its_own_deadline_though_nothing_was_running;
    mysql: a_cancellation_whose_commit_goes_unanswered_returns_one_unit, a_unit_freed_while_redis_hangs_reaches_the_gate,
        a_sale_that_is_stuck_holds_up_no_other_expiry,
        without_redis_the_buyer_of_a_returned_unit_is_known_everywhere_at_once;
}
