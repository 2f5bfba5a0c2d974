//! The limits on one buyer in a sale, and how they hold when the buyer changes accounts.

use std::time::Duration;

use jishi_platform::db::Sql;
use serde_json::{Value, json};

use crate::harness::{Client, World, because, eventually, id};

const MINUTE: Duration = Duration::from_secs(60);

async fn member_with(jishi: &Client, member_id: i64, mut details: Value) -> Client {
    details["id"] = member_id.to_string().into();
    details["nickname"] = "阿木".into();
    jishi.post("/v1/admin/members", details).await.is(201);
    jishi.as_member(member_id)
}

async fn erase(member: &Client) {
    member.post("/v1/members/me/erasure", json!({"confirm": true})).await.is(204);
}

async fn order_and_cancel(member: &Client, sale: &str) {
    member.cancel(&member.win_once_free(sale).await).await.is(200);
}

async fn a_member_who_leaves_three_orders_unpaid_cannot_order_again(world: &World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    for queued in [false, true] {
        let sale = jishi.new_sale(json!({"queued": queued, "stock": 1})).await;
        let refunded = members[0].win(&sale).await;
        jishi.pay(&refunded, &refunded, 990).await.is(200);
        jishi.refund(&refunded).await.is(200);
        order_and_cancel(&members[0], &sale).await;
        let expiring = members[0].win_once_free(&sale).await;
        world.advance(16 * MINUTE);
        eventually("expired", async || jishi.status_of(&expiring).await).await;
        order_and_cancel(&members[0], &sale).await;
        members[0].order(&sale).await.refused(409, "too_many_unpaid");

        let edited = jishi.edit_sale(&sale, json!({"max_unpaid_per_member": 4})).await.is(200);
        assert_eq!(edited["max_unpaid_per_member"], 4);
        order_and_cancel(&members[0], &sale).await;
        members[0].order(&sale).await.refused(409, "too_many_unpaid");
        members[1].win(&sale).await;
        let refusal = jishi.edit_sale(&sale, json!({"max_unpaid_per_member": 0})).await;
        assert_eq!(refusal.invalid(), ["max_unpaid_per_member:out_of_range"]);
    }
    assert_eq!(world.drifts().await, [""; 0]);
}

async fn a_lower_limit_counts_the_orders_before_it(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let sale = jishi.new_sale(json!({"max_unpaid_per_member": 2})).await;
    order_and_cancel(&member, &sale).await;
    assert_eq!(world.count("sales_sale WHERE has_barred_buyers = 1").await, 0, "orders need no check yet");
    jishi.edit_sale(&sale, json!({"max_unpaid_per_member": 1})).await.is(200);
    member.order(&sale).await.refused(409, "too_many_unpaid");
}

async fn a_barred_member_who_passes_the_gate_is_rejected_without_a_rebuild(world: &mut World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    let sale = jishi.new_sale(json!({"queued": true, "stock": 1, "max_unpaid_per_member": 1})).await;
    order_and_cancel(&members[0], &sale).await;
    let read_builder = format!("HGET jishi:sales:gate:{{{sale}}} builder");
    let builder = world.redis().call::<String>(&read_builder).await;
    assert_eq!(world.redis().call::<i64>(&format!("DEL jishi:sales:barred:{{{sale}}}:1")).await, 1);

    let order = id(&members[0].order(&sale).await.is(202));
    let rejection = async || members[0].get(&format!("/v1/orders/{order}")).await.json()["rejection"].clone();
    eventually("too_many_unpaid", rejection).await;
    eventually("too_many_unpaid", async || members[0].order(&sale).await.json()["code"].clone()).await;
    members[1].win(&sale).await;
    assert_eq!(world.redis().call::<String>(&read_builder).await, builder);
}

async fn a_limit_holds_across_an_erasure_until_the_sale_ends(world: &World) {
    let jishi = world.start().await;
    let ends_at = world.clock.now() + 10 * MINUTE;
    let buyer = member_with(&jishi, 1, json!({"phone": "13877770001", "subject": "wx|amu"})).await;
    let mut sales = Vec::new();
    for queued in [false, true] {
        let redeemed = jishi.new_sale(json!({"queued": queued, "ends_at": ends_at})).await;
        let order = buyer.win(&redeemed).await;
        jishi.redeem(&jishi.pay(&order, &order, 990).await.is(200)["order"]["voucher_code"]).await.is(201);
        sales.push((redeemed, "already_ordered"));

        let terms = json!({"queued": queued, "ends_at": ends_at, "max_unpaid_per_member": 1});
        let unpaid = jishi.new_sale(terms).await;
        order_and_cancel(&buyer, &unpaid).await;
        sales.push((unpaid, "too_many_unpaid"));
    }
    erase(&buyer).await;
    assert_eq!(world.count("sales_former_buyer WHERE member_id IS NULL").await, 8);

    let same_phone = member_with(&jishi, 2, json!({"phone": "+86 138 7777 0001"})).await;
    let same_subject = member_with(&jishi, 3, json!({"subject": "wx|amu"})).await;
    erase(&same_phone).await;
    let same_phone_again = member_with(&jishi, 4, json!({"phone": "13877770001"})).await;
    let other = member_with(&jishi, 5, json!({"phone": "13877770002"})).await;
    for (sale, code) in &sales {
        for member in [&same_subject, &same_phone_again] {
            assert_eq!(member.order(sale).await.refused(409, code).get("order_id"), None);
        }
        other.win(sale).await;
    }
    same_phone_again.win(&jishi.new_sale(json!({})).await).await;

    world.pass(11 * MINUTE).await;
    assert_eq!(world.count("sales_former_buyer").await, 0);
    world.pass(24 * 60 * MINUTE).await;
    assert_eq!(world.count("sales_carried_usage").await, 0);
}

async fn a_limit_follows_a_phone_to_another_member_but_not_back_to_its_own(world: &World) {
    let jishi = world.start().await;
    let set_phone = async |member_id: i64, phone: &str| {
        let path = format!("/v1/admin/members/{member_id}/account");
        jishi.patch(&path, because(json!({"phone": phone}))).await.is(200);
    };
    let first = member_with(&jishi, 1, json!({"phone": "13877770001"})).await;
    let sale = jishi.new_sale(json!({})).await;
    let order = first.win(&sale).await;
    set_phone(1, "13877770002").await;
    set_phone(1, "13877770001").await;
    first.cancel(&order).await.is(200);
    first.win(&sale).await;

    set_phone(1, "13877770003").await;
    let second = jishi.new_member(2).await;
    set_phone(2, "13877770001").await;
    second.order(&sale).await.refused(409, "already_ordered");
    world.file("members.csv", "user_id,phone\n3,13877770002\n");
    assert_eq!(world.run(&["import", "members", "members.csv"]).await.code, 0);
    jishi.as_member(3).order(&sale).await.refused(409, "already_ordered");
}

/// Member 1's orders: unpaid, paid and redeemed.
async fn three_orders(jishi: &Client) -> Vec<String> {
    let member = jishi.new_member(1).await;
    let mut orders = Vec::new();
    for _ in 0..3 {
        orders.push(member.win(&jishi.new_sale(json!({"queued": true})).await).await);
    }
    jishi.pay(&orders[1], "unused", 990).await.is(200);
    jishi.redeem(&jishi.pay(&orders[2], "used", 990).await.is(200)["order"]["voucher_code"]).await.is(201);
    orders
}

async fn assert_closed(world: &World, jishi: &Client, orders: &[String]) {
    for (order, status) in orders.iter().zip(["cancelled", "refunded", "redeemed"]) {
        assert_eq!(jishi.status_of(order).await, status);
    }
    let owed = jishi.list("/v1/admin/payments?status=owed_back").await;
    assert_eq!(Vec::from_iter(owed.iter().map(|payment| &payment["reference"])), ["unused"]);
    // One test changes a member's status by hand, which the search index cannot follow.
    let drifts = world.drifts().await;
    assert!(drifts.iter().all(|drift| drift.starts_with("search.index ")), "{drifts:?}");
}

async fn an_erasure_cancels_unpaid_orders_and_refunds_unused_vouchers(world: &World) {
    let jishi = world.start().await;
    let orders = three_orders(&jishi).await;
    erase(&jishi.as_member(1)).await;
    assert_closed(world, &jishi, &orders).await;
    world.pass(2 * MINUTE).await;
    assert_eq!(world.count("sales_erasure").await, 0);
}

async fn an_upgrade_closes_the_orders_of_members_who_were_erased_before(world: &World) {
    // Away from the nightly reconciliation, which would follow the status that is set by hand.
    world.advance_to_hour(12);
    let jishi = world.start().await;
    let orders = three_orders(&jishi).await;
    let of_living_member = jishi.new_member(2).await.win(&jishi.new_sale(json!({})).await).await;
    world.execute("UPDATE profiles_profile SET status = 4 WHERE id = 1").await;
    let migration =
        jishi_app::migrations().iter().find(|migration| migration.name.ends_with("_erased_members")).unwrap();
    let script = if world.db.is_embedded() { migration.sqlite } else { migration.mysql };
    world.execute(&script[script.find("INSERT INTO").unwrap()..]).await;
    world.pass(2 * MINUTE).await;
    // The status was changed by hand, so the profile's own checks would object.
    world.execute("UPDATE profiles_profile SET status = 1 WHERE id = 1").await;
    assert_closed(world, &jishi, &orders).await;
    assert_eq!(jishi.status_of(&of_living_member).await, "pending_payment");
}

async fn an_order_that_is_queued_during_the_erasure_is_refunded_and_counts(world: &World) {
    let jishi = world.start().await;
    let buyer = member_with(&jishi, 1, json!({"phone": "13877770001"})).await;
    let sale = jishi.new_sale(json!({"queued": true, "price_cents": 0})).await;
    let mut rival = world.db.begin().await.unwrap();
    rival.execute(Sql::new("UPDATE sales_sale SET title = 'held'")).await.unwrap();
    let order = id(&buyer.order(&sale).await.is(202));
    erase(&buyer).await;
    drop(rival);
    eventually(1, async || world.count("sales_order").await).await;

    let successor = member_with(&jishi, 2, json!({"phone": "13877770001"})).await;
    successor.order(&sale).await.refused(409, "already_ordered");
    world.pass(MINUTE).await;
    assert_eq!(jishi.status_of(&order).await, "refunded");
    assert_eq!(jishi.remaining_in(&sale).await, 10);
}

stacks! {
    both: a_member_who_leaves_three_orders_unpaid_cannot_order_again, a_lower_limit_counts_the_orders_before_it,
        a_limit_holds_across_an_erasure_until_the_sale_ends,
        a_limit_follows_a_phone_to_another_member_but_not_back_to_its_own,
        an_erasure_cancels_unpaid_orders_and_refunds_unused_vouchers,
        an_upgrade_closes_the_orders_of_members_who_were_erased_before;
    mysql: a_barred_member_who_passes_the_gate_is_rejected_without_a_rebuild,
        an_order_that_is_queued_during_the_erasure_is_refunded_and_counts;
}
