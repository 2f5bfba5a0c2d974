//! Changing, listing and warming sales.

use std::time::Duration;

use futures_util::future::{join, join_all};
use jishi_kernel::Timestamp;
use serde_json::json;

use crate::harness::{Stack, World, eventually, id};

const HOUR: Duration = Duration::from_secs(3600);

async fn a_pause_holds_on_every_instance_and_spares_what_was_ordered(world: &World) {
    let first = world.start().await;
    let second = world.start().await;
    first.new_members(1..=2).await;
    for queued in [false, true] {
        let sale = first.new_sale(json!({"queued": queued})).await;
        let order = second.as_member(1).win(&sale).await;
        assert_eq!(
            first.edit_sale(&sale, json!({"paused": true, "price_cents": 500})).await.is(200)["status"],
            "paused"
        );
        first.as_member(2).order(&sale).await.refused(409, "sale_paused");
        eventually("paused", async || {
            second.get(&format!("/v1/sales/{sale}")).await.json()["status"].clone()
        })
        .await;
        second.as_member(2).order(&sale).await.refused(409, "sale_paused");
        assert_eq!(first.pay(&order, &order, 990).await.is(200)["outcome"], "applied");

        first.edit_sale(&sale, json!({"paused": false})).await.is(200);
        let later = second.as_member(2).win_once_free(&sale).await;
        assert_eq!(first.pay(&later, &later, 500).await.is(200)["outcome"], "applied");
    }
    assert_eq!(
        first.events("jishi.sale.changed").await[0]["data"]["fields"],
        json!(["paused", "price_cents"])
    );
}

async fn stock_added_in_mid_sale_is_sold_exactly(world: &World) {
    let first = world.start().await;
    let second = world.start().await;
    first.new_members(1..=60).await;
    for queued in [false, true] {
        let sale = first.new_sale(json!({"stock": 5, "queued": queued})).await;
        let is_over = std::cell::Cell::new(false);
        let keep_trying = async |member: i64| {
            let member = [&first, &second][member as usize % 2].as_member(member);
            while !is_over.get() {
                member.order(&sale).await;
                tokio::time::sleep(Duration::from_millis(30)).await;
            }
        };
        let add_stock = async {
            for stock in [6, 20, 20, 40] {
                eventually(0, async || first.remaining_in(&sale).await).await;
                first.edit_sale(&sale, json!({"stock": stock})).await.is(200);
            }
            eventually(0, async || first.remaining_in(&sale).await).await;
            is_over.set(true);
        };
        join(join_all((1..=60).map(keep_trying)), add_stock).await;
        assert_eq!(first.orders_of(&sale).await.len(), 40);
    }
    assert_eq!(world.drifts().await, [""; 0]);
}

async fn terms_that_buyers_rely_on_cannot_change(world: &World) {
    let jishi = world.start().await;
    let sale = jishi.new_sale(json!({})).await;
    join_all(jishi.new_members(1..=2).await.iter().map(|member| member.win(&sale))).await;
    let changes = json!({"stock": 1, "queued": true, "starts_at": "2021-01-01T00:00:00Z", "title": null, "shop_id": "1"});
    assert_eq!(
        jishi.edit_sale(&sale, changes).await.invalid(),
        [
            "queued:already_started",
            "shop_id:unknown_field",
            "starts_at:already_started",
            "stock:below_sold",
            "title:required"
        ]
    );
    jishi.header("if-match", "\"9\"").edit_sale(&sale, json!({"stock": 2})).await.is(412);
    assert_eq!(jishi.edit_sale(&sale, json!({"stock": 2})).await.is(200)["remaining"], 0);
}

async fn an_order_keeps_the_terms_under_which_it_was_placed(world: &World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    let sale = jishi.new_sale(json!({})).await;
    let early = members[0].win(&sale).await;
    jishi.edit_sale(&sale, json!({"title": "50 元代金券", "voucher_valid_seconds": 3600})).await.is(200);
    for (order, title, hours) in
        [(early, "100 元代金券", 30 * 24), (members[1].win(&sale).await, "50 元代金券", 1)]
    {
        let order = jishi.pay(&order, &order, 990).await.is(200)["order"].clone();
        let paid_at: Timestamp = serde_json::from_value(order["paid_at"].clone()).unwrap();
        assert_eq!(json!([order["title"], order["valid_until"]]), json!([title, paid_at + hours * HOUR]));
    }
}

async fn lowering_the_stock_cannot_take_back_a_202(world: &mut World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let sale = jishi.new_sale(json!({"queued": true})).await;
    let lower = async || jishi.edit_sale(&sale, json!({"stock": 1})).await;
    assert_eq!(lower().await.invalid(), ["stock:orders_under_way"]);
    // The order stays in the stream while it cannot be stored.
    jishi.new_member(2).await.win(&sale).await;
    world.execute("RENAME TABLE sales_order TO elsewhere").await;
    member.order(&sale).await.is(202);
    jishi.edit_sale(&sale, json!({"paused": true})).await.is(200);
    assert_eq!(lower().await.invalid(), ["stock:orders_under_way"]);
    world.execute("RENAME TABLE elsewhere TO sales_order").await;
    eventually(200, async || jishi.edit_sale(&sale, json!({"stock": 2})).await.status).await;
    assert_eq!(jishi.orders_of(&sale).await.len(), 2);
}

async fn lists_follow_the_servers_clock(world: &World) {
    let jishi = world.start().await;
    let now = world.clock.now();
    let mut sales = Vec::new();
    for (start, end) in [(0, 9), (0, 2), (3, 5), (1, 7), (1, 7), (0, 4)] {
        sales.push(
            jishi.new_sale(json!({"starts_at": now + start * HOUR, "ends_at": now + end * HOUR})).await,
        );
    }
    let paused = jishi.edit_sale(&sales[5], json!({"paused": true})).await.is(200);
    let listed = async |path: &str| -> Vec<_> {
        let found = jishi.list(&format!("{path}&limit=1")).await;
        found.iter().map(|sale| sales.iter().position(|known| *known == id(sale)).unwrap()).collect()
    };
    assert_eq!(listed("/v1/sales?status=running").await, [1, 0]);
    assert_eq!(listed("/v1/sales?status=upcoming").await, [3, 4, 2]);
    world.advance(2 * HOUR);
    assert_eq!(listed("/v1/sales?status=running").await, [3, 4, 0]);
    assert_eq!(listed("/v1/admin/sales?status=ended").await, [1]);
    assert_eq!(jishi.get("/v1/sales?status=paused").await.invalid(), ["status:not_a_choice"]);

    let staff = jishi.new_operator("shop_staff", paused["shop_id"].as_str()).await;
    assert_eq!(staff.list("/v1/admin/sales?limit=9").await.iter().map(id).collect::<Vec<_>>(), [id(&paused)]);

    // The second read comes from the cache, but `server_time` must be fresh.
    for _ in 0..2 {
        world.advance(Duration::from_secs(1));
        let before = world.clock.now();
        let told = jishi.get(&format!("/v1/sales/{}", sales[2])).await.is(200)["server_time"].clone();
        assert!((before..=world.clock.now()).contains(&serde_json::from_value::<Timestamp>(told).unwrap()));
    }
}

async fn the_shop_and_the_gate_are_ready_before_the_start(world: &mut World) {
    let maker = world.start().await;
    let sale = maker.new_sale(json!({"queued": true, "starts_at": world.clock.now() + HOUR})).await;
    let shop = maker.get(&format!("/v1/sales/{sale}")).await.is(200)["shop_id"].as_str().unwrap().to_owned();
    maker.stop().await;
    let jishi = world.start().await;
    world.advance(HOUR - Duration::from_secs(29));
    let hits = async || jishi.metric(r#"jishi_cache_reads_total{cache="sales:shop",level="process"}"#).await;
    // The hit comes from the second run of the cache warmer.
    eventually(true, async || hits().await > 0.0).await;
    world.execute("UPDATE sales_shop SET name = 'read from the database'").await;
    assert_eq!(jishi.get(&format!("/v1/shops/{shop}")).await.is(200)["name"], "护国寺小吃");
    if world.stack == Stack::Standard {
        let remaining = format!("HGET jishi:sales:gate:{{{sale}}} remaining");
        eventually(Some(10), async || world.redis().call::<Option<i64>>(&remaining).await).await;
    }
}

stacks! {
    both: a_pause_holds_on_every_instance_and_spares_what_was_ordered, stock_added_in_mid_sale_is_sold_exactly,
        terms_that_buyers_rely_on_cannot_change, lists_follow_the_servers_clock,
        the_shop_and_the_gate_are_ready_before_the_start, an_order_keeps_the_terms_under_which_it_was_placed;
    mysql: lowering_the_stock_cannot_take_back_a_202;
}
