//! What the stream consumer finds after a fault.

use serde_json::json;

use crate::harness::{World, eventually};

/// A stream that a consumer read and died on, while no instance runs. Each entry is an order id, which is also
/// its member's, or else is taken as it is. Returns the stream's key.
async fn abandoned_stream(world: &mut World, entries: &[&str]) -> String {
    let jishi = world.start().await;
    let sale = jishi.new_sale(json!({"queued": true})).await;
    jishi.stop().await;
    let (stream, at) = (format!("jishi:sales:orders:{{{sale}}}"), world.clock.now());
    let redis = world.redis();
    for (number, entry) in (1..).zip(entries) {
        let content = match entry.parse::<i64>() {
            Ok(id) => json!({"order_id": id, "member_id": id, "sale_id": sale, "at": at}).to_string(),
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
    let of_no_sale = r#"{"order_id":8,"member_id":8,"sale_id":8,"at":"2027-01-01T00:00:00Z"}"#;
    let stream = abandoned_stream(world, &["garbage", "2", of_no_sale, "4"]).await;
    assert_eq!(recover(world, &stream).await, (vec![2, 4], vec!["1-0".into(), "3-0".into()]));
}

stacks! {
    mysql: a_dead_consumers_entries_are_settled_once_each, recovery_goes_past_a_deleted_entry_and_reports_it,
        what_cannot_be_settled_is_set_aside;
}
