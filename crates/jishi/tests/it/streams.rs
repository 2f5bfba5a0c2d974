//! What the stream consumer finds after a fault.

use std::time::Duration;

use jishi_platform::db::Sql;
use serde_json::json;

use crate::harness::{World, eventually};

/// A stream that a consumer read and died on, while no instance runs. Each entry is an order id, which is also
/// its member's, or else is taken as it is. Returns the stream's key.
async fn abandoned_stream(world: &mut World, entries: &[&str]) -> String {
    let jishi = world.start().await;
    let sale = jishi.new_sale(json!({"queued": true})).await;
    jishi.stop().await;
    let stream = format!("jishi:sales:orders:{{{sale}}}");
    let at = world.clock.now();
    let redis = world.redis();
    for (number, entry) in (1..).zip(entries) {
        let content = match entry.parse::<i64>() {
            Ok(id) => json!({"order_id": id, "member_id": id, "sale_id": sale, "price_cents": 990, "at": at})
                .to_string(),
            Err(_) => (*entry).to_owned(),
        };
        redis.call::<()>(&format!("XADD {stream} {number}-0 json {content}")).await;
    }
    redis.call::<()>(&format!("XGROUP CREATE {stream} jishi 0")).await;
    redis.call::<()>(&format!("XREADGROUP GROUP jishi dead STREAMS {stream} >")).await;
    stream
}

/// Runs an instance until the stream is empty, and returns the orders and the entries that were set aside.
async fn recover(world: &mut World, stream: &str) -> (Vec<i64>, Vec<String>) {
    let jishi = world.start().await;
    eventually(0, async || world.redis().call::<i64>(&format!("XLEN {stream}")).await).await;
    let pending: Vec<redis::Value> = world.redis().call(&format!("XPENDING {stream} jishi - + 10")).await;
    assert_eq!(pending, []);
    let set_aside = world.query("SELECT entry_id FROM platform_dead_letter ORDER BY entry_id").await;
    let reported = jishi.metric(r#"jishi_stream_entries_set_aside_total{name="orders"}"#).await;
    assert_eq!(reported as usize, set_aside.len());
    (world.query("SELECT id FROM sales_order ORDER BY id").await, set_aside)
}

async fn a_dead_consumers_entries_are_settled_once_each(world: &mut World) {
    let stream = abandoned_stream(world, &["1", "2", "1"]).await;
    assert_eq!(recover(world, &stream).await, (vec![1, 2], vec![]));
    assert_eq!(world.query::<i64>("SELECT remaining FROM sales_sale").await, [8]);
}

async fn recovery_goes_past_a_deleted_entry_and_reports_it(world: &mut World) {
    let stream = abandoned_stream(world, &["1", "2", "3"]).await;
    world.redis().call::<()>(&format!("XDEL {stream} 2-0")).await;
    assert_eq!(recover(world, &stream).await, (vec![1, 3], vec!["2-0".into()]));
}

async fn what_cannot_be_settled_is_set_aside(world: &mut World) {
    let of_no_sale =
        r#"{"order_id":8,"member_id":8,"sale_id":8,"price_cents":0,"at":"2027-01-01T00:00:00Z"}"#;
    let stream = abandoned_stream(world, &["garbage", "2", of_no_sale, "4"]).await;
    assert_eq!(recover(world, &stream).await, (vec![2, 4], vec!["1-0".into(), "3-0".into()]));
}

async fn a_full_redis_is_still_drained(world: &mut World) {
    let stream = abandoned_stream(world, &["1", "2"]).await;
    world.redis().call::<()>(&format!("XGROUP DESTROY {stream} jishi")).await;
    world.redis().call::<()>(&format!("RENAME {stream} {stream}:later")).await;
    let jishi = world.start().await;
    world.redis().call::<()>("CONFIG SET maxmemory 1").await;
    // The read takes a lock, is refused, and opens the breaker.
    jishi.get("/v1/members/1").await.is(404);
    jishi.wait_for_redis(false).await;
    world.redis().call::<()>(&format!("RENAME {stream}:later {stream}")).await;
    eventually(2, async || world.count("sales_order").await).await;
    world.redis().call::<()>("CONFIG SET maxmemory 0").await;
    jishi.wait_for_redis(true).await;
}

async fn entries_wait_out_a_fault_of_the_whole_table(world: &mut World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let sale = jishi.new_sale(json!({"queued": true})).await;
    jishi.new_member(2).await.win(&sale).await;
    world.execute("RENAME TABLE sales_order TO elsewhere").await;
    member.order(&sale).await.is(202);
    let tries = r#"jishi_batch_size_count{name="orders",way="queued"}"#;
    eventually(true, async || jishi.metric(tries).await >= 3.0).await;
    world.execute("RENAME TABLE elsewhere TO sales_order").await;
    eventually(2, async || world.count("sales_order").await).await;
    assert_eq!(world.count("platform_dead_letter").await, 0);
}

async fn a_dead_letter_holds_no_text(world: &mut World) {
    let of_no_sale = r#"{"order_id":8,"member_id":8,"sale_id":8,"price_cents":0,"at":"2027-01-01T00:00:00Z","note":"林小姐"}"#;
    let stream = abandoned_stream(world, &[r#"{"order_id":"林小姐"#, r#""林小姐""#, of_no_sale]).await;
    assert_eq!(recover(world, &stream).await.1.len(), 3);
    assert!(!world.dump().await.contains("林小姐"));
    assert_eq!(world.count(r#"platform_dead_letter WHERE content LIKE '%"member_id":8%'"#).await, 1);
}

async fn dead_letters_that_were_stored_whole_lose_their_text_and_go_after_30_days(world: &World) {
    world.platform().await.close().await;
    let kept = json!({
        "id": "9", "member_id": "1", "source": "keys/gift", "intent": {"given": {"kind": "credit", "amount": 5}},
        "author": {"is_audited": true},
    });
    let mut whole = kept.clone();
    whole["reason"] = json!("林小姐的生日");
    whole["author"]["address"] = json!("192.0.2.7");
    let letters =
        [(whole.to_string(), "no such table"), (r#"{"reason":"林小姐"#.into(), "unreadable: 林小姐")];
    for (id, (content, reason)) in (1_i64..).zip(letters) {
        let insert = Sql::new(
            "INSERT INTO platform_dead_letter (id, stream_key, entry_id, content, reason, created_at) \
             VALUES (?, 'points', ?, ?, ?, ?)",
        );
        let insert =
            insert.bind(id).bind(format!("{id}-0")).bind(content).bind(reason).bind(world.clock.now());
        world.db.execute(insert).await.unwrap();
    }
    let _jishi = world.start().await;
    world.pass(Duration::from_secs(29 * 24 * 3600)).await;
    let stored: Vec<String> =
        world.query("SELECT content FROM platform_dead_letter WHERE content IS NOT NULL").await;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&stored.concat()).unwrap(), kept);
    let reasons: Vec<String> = world.query("SELECT reason FROM platform_dead_letter ORDER BY id").await;
    assert_eq!(reasons, ["no such table", "unreadable"]);
    world.pass(Duration::from_secs(24 * 3600)).await;
    assert_eq!(world.count("platform_dead_letter").await, 0);
}

stacks! {
    both: dead_letters_that_were_stored_whole_lose_their_text_and_go_after_30_days;
    mysql: a_dead_consumers_entries_are_settled_once_each, recovery_goes_past_a_deleted_entry_and_reports_it,
        what_cannot_be_settled_is_set_aside, a_full_redis_is_still_drained,
        entries_wait_out_a_fault_of_the_whole_table, a_dead_letter_holds_no_text;
}
