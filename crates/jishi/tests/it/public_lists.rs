//! The public lists of shops and sales come from memory, and still show each change at once.

use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Client, World, because, eventually, id};

const HOUR: Duration = Duration::from_secs(3600);

async fn listed(jishi: &Client, path: &str, field: &str) -> Vec<Value> {
    jishi.anonymous().list(path).await.iter().map(|item| item[field].clone()).collect()
}

async fn queries(jishi: &Client, cache: &str) -> f64 {
    jishi.metric(&format!("jishi_cache_queries_total{{cache=\"sales:{cache}\"}}")).await
}

/// The outbox may repeat the invalidation of the last write, so the first reads can still make a query.
async fn comes_from_memory(jishi: &Client, cache: &str, read: impl AsyncFn()) {
    let queries_of_a_read = async || {
        let before = queries(jishi, cache).await;
        read().await;
        queries(jishi, cache).await - before
    };
    eventually(0.0, queries_of_a_read).await;
    assert!((1.0..=2.0).contains(&queries(jishi, cache).await));
}

async fn a_list_of_sales_is_queried_again_only_when_a_sale_changes_starts_or_ends(world: &World) {
    let jishi = world.start().await;
    let now = world.clock.now();
    let running = async || listed(&jishi, "/v1/sales?status=running", "id").await;
    let first = jishi.new_sale(json!({"ends_at": now + 2 * HOUR})).await;
    comes_from_memory(&jishi, "sale_list", async || assert_eq!(running().await, [&*first])).await;

    let second = jishi.new_sale(json!({"starts_at": now + HOUR, "ends_at": now + 3 * HOUR})).await;
    assert_eq!(listed(&jishi, "/v1/sales?status=upcoming", "id").await, [&*second]);
    // Each read before a step fills the cache, and each step is shorter than the cache's lifetime.
    let step = Duration::from_secs(40);
    world.advance(HOUR - step);
    assert_eq!(running().await, [&*first]);
    world.advance(step);
    assert_eq!(running().await, [&*first, &*second]);
    world.advance(HOUR - step);
    assert_eq!(running().await, [&*first, &*second]);
    world.advance(step);
    assert_eq!(running().await, [&*second]);
    jishi.edit_sale(&second, json!({"paused": true})).await.is(200);
    assert_eq!(running().await, [""; 0]);
}

async fn the_lists_of_shops_and_categories_are_queried_again_only_when_a_shop_changes(world: &World) {
    let jishi = world.start().await;
    let open = async |name: &str, category: &str| {
        id(&jishi.post("/v1/admin/shops", json!({"name": name, "category": category})).await.is(201))
    };
    let names = async || {
        [
            listed(&jishi, "/v1/shops?limit=20", "name").await,
            listed(&jishi, "/v1/shop-categories?limit=20", "name").await,
        ]
    };
    let teahouse = open("老舍茶馆", "茶").await;
    for cache in ["shop_list", "category_list"] {
        comes_from_memory(&jishi, cache, async || assert_eq!(names().await, [["老舍茶馆"], ["茶"]])).await;
    }

    open("海碗居", "面").await;
    assert_eq!(names().await, [["老舍茶馆", "海碗居"], ["茶", "面"]]);
    jishi.patch(&format!("/v1/admin/shops/{teahouse}"), because(json!({"status": "hidden"}))).await.is(200);
    assert_eq!(names().await, [["海碗居"], ["面"]]);
}

stacks! {
    both: a_list_of_sales_is_queried_again_only_when_a_sale_changes_starts_or_ends,
        the_lists_of_shops_and_categories_are_queried_again_only_when_a_shop_changes;
}
