//! Sales in which a member can order more than once, and sales for a tier.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::harness::{Client, Reply, World, eventually, id};

async fn order(member: &Client, sale: &str, key: &str) -> Reply {
    member.header("idempotency-key", key).order(sale).await
}

async fn each_key_buys_one_voucher_up_to_the_limit(world: &World) {
    let first = world.start().await;
    let second = world.start().await;
    let member = first.new_member(1).await;
    let sale = first.new_sale(json!({"max_per_member": 3})).await;
    assert_eq!(member.order(&sale).await.invalid(), ["Idempotency-Key:required"]);

    let doors = [member.clone(), second.as_member(1)];
    let copies = join_all((0..6).map(|copy| order(&doors[copy % 2], &sale, "same"))).await;
    let made = BTreeSet::from_iter(copies.iter().map(|reply| id(&reply.is(201))));
    assert_eq!(made.len(), 1);
    let keys = Vec::from_iter((0..6).map(|number| format!("key-{number}")));
    let mut replies =
        join_all(keys.iter().enumerate().map(|(turn, key)| order(&doors[turn % 2], &sale, key))).await;
    replies.sort_by_key(|reply| reply.status);
    assert_eq!(Vec::from_iter(replies.iter().map(|reply| reply.status)), [201, 201, 409, 409, 409, 409]);
    assert_eq!(
        replies[2].refused(409, "already_ordered")["detail"],
        "you already have the 3 orders that this sale allows"
    );
    assert_eq!(member.get(&format!("/v1/sales/{sale}")).await.is(200)["my_order_count"], 3);

    let oldest = made.first().unwrap();
    assert_eq!(&id(&order(&member, &sale, "same").await.is(201)), oldest);
    member.cancel(oldest).await.is(200);
    assert_eq!(order(&member, &sale, "same").await.is(201)["status"], "cancelled");
    order(&member, &sale, "another").await.is(201);
    order(&member, &sale, "one more").await.refused(409, "already_ordered");
    assert_eq!((first.remaining_in(&sale).await, world.drifts().await), (7, vec![]));
}

async fn a_repeat_finds_its_order_after_the_sale_sold_out_and_its_limit_fell(world: &World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    let sale = jishi.new_sale(json!({"max_per_member": 3, "stock": 2})).await;
    let orders = [order(&members[0], &sale, "a").await.is(201), order(&members[0], &sale, "b").await.is(201)];
    for max in [3, 1] {
        jishi.edit_sale(&sale, json!({"max_per_member": max})).await.is(200);
        // The first refusal makes the instance answer from memory.
        for _ in 0..20 {
            order(&members[1], &sale, "late").await.refused(409, "sold_out");
            assert_eq!(order(&members[0], &sale, "a").await.is(201)["id"], orders[0]["id"]);
            assert_eq!(order(&members[0], &sale, "b").await.is(201)["id"], orders[1]["id"]);
        }
        order(&members[0], &sale, "c")
            .await
            .refused(409, if max == 3 { "sold_out" } else { "already_ordered" });
    }
}

async fn the_next_holder_of_a_phone_gets_what_is_left_of_its_limit(world: &World) {
    let jishi = world.start().await;
    let sale = jishi.new_sale(json!({"max_per_member": 3})).await;
    let join = async |member: i64| {
        jishi
            .post(
                "/v1/admin/members",
                json!({"id": member.to_string(), "nickname": "阿木", "phone": "13800138000"}),
            )
            .await
            .is(201);
        jishi.as_member(member)
    };
    let former = join(1).await;
    for key in ["a", "b"] {
        jishi.pay(&id(&order(&former, &sale, key).await.is(201)), key, 990).await.is(200);
    }
    former.post("/v1/members/me/erasure", json!({"confirm": true})).await.is(204);
    let next = join(2).await;
    order(&next, &sale, "a").await.is(201);
    order(&next, &sale, "b").await.refused(409, "already_ordered");
}

async fn a_tier_counts_before_the_cache_shows_it(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let sale = jishi.new_sale(json!({"min_tier_level": 2})).await;
    jishi.post_points(1, "gift", 1).await.is(201);
    member.order(&sale).await.refused(409, "tier_too_low");

    let earn = async |points: i64| {
        let update = format!(
            "UPDATE points_account SET balance = {points}, lifetime_earned = {points} WHERE member_id = 1"
        );
        world.execute(update).await;
    };
    earn(5000).await;
    assert_eq!(jishi.points_of(1).await["balance"], 1);
    member.order(&sale).await.is(201);
    earn(1).await;
}

async fn a_sale_for_a_tier_refuses_those_below_it(world: &World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    for queued in [false, true] {
        let sale = jishi.new_sale(json!({"min_tier_level": 2, "queued": queued})).await;
        let entry = jishi.post_points(2, &format!("gift-{queued}"), 5000).await.is(201);
        members[0].order(&sale).await.refused(409, "tier_too_low");
        let won = members[1].win(&sale).await;
        assert_eq!(jishi.remaining_in(&sale).await, 9);

        jishi.reverse_points(2, &entry).await.is(201);
        eventually(1, async || jishi.standing_of(2).await[2]).await;
        assert_eq!(members[1].order(&sale).await.refused(409, "already_ordered")["order_id"], won);
        assert_eq!(
            jishi.edit_sale(&sale, json!({"min_tier_level": null})).await.is(200)["min_tier_level"],
            Value::Null
        );
        members[0].win_once_free(&sale).await;
    }
}

async fn a_queued_sale_takes_neither_points_nor_repeat_buyers(world: &World) {
    let jishi = world.start().await;
    let later = json!({"starts_at": "2089-01-01T00:00:00Z", "price_points": 5, "max_per_member": 2});
    let sale = jishi.new_sale(later).await;
    let refusals = ["max_per_member:not_for_queued", "price_points:not_for_queued"];
    assert_eq!(jishi.edit_sale(&sale, json!({"queued": true})).await.invalid(), refusals);

    let mut new = json!({
        "shop_id": jishi.get(&format!("/v1/sales/{sale}")).await.is(200)["shop_id"], "title": "豆汁", "stock": 1,
        "starts_at": "2020-01-01T00:00:00Z", "ends_at": "2090-01-01T00:00:00Z",
    });
    assert_eq!(jishi.post("/v1/admin/sales", new.clone()).await.invalid(), ["price_cents:required"]);
    new["price_points"] = json!(5);
    assert_eq!(jishi.post("/v1/admin/sales", new.clone()).await.is(201)["price_cents"], 0);
    new["max_per_member"] = json!(2);
    new["queued"] = json!(true);
    assert_eq!(jishi.post("/v1/admin/sales", new).await.invalid(), refusals);
}

stacks! {
    both: each_key_buys_one_voucher_up_to_the_limit, a_repeat_finds_its_order_after_the_sale_sold_out_and_its_limit_fell,
        the_next_holder_of_a_phone_gets_what_is_left_of_its_limit, a_tier_counts_before_the_cache_shows_it,
        a_sale_for_a_tier_refuses_those_below_it;
    sqlite: a_queued_sale_takes_neither_points_nor_repeat_buyers;
}
