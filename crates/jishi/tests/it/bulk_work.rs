//! Imports, jobs and greedy callers leave the database to orders and payments.

use std::collections::BTreeSet;

use futures_util::FutureExt;
use futures_util::future::join_all;
use jishi_platform::bulk;
use serde_json::json;

use crate::harness::{World, eventually};

const IMPORTED: i64 = 2000;

async fn orders_and_payments_get_in_between_the_short_steps_of_an_import(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1_000_000).await;
    let mut importing = std::pin::pin!(world.import_members(IMPORTED));
    let mut counts_seen = BTreeSet::new();
    while importing.as_mut().now_or_never().is_none() {
        let order = member.win(&jishi.new_sale(json!({"price_cents": 100})).await).await;
        counts_seen.insert(world.count("profiles_profile").await);
        jishi.pay(&order, &order, 100).await.is(200);
    }
    // Alone, the import takes two transactions.
    assert!(counts_seen.len() > 4, "{counts_seen:?}");
    assert_eq!(world.count("profiles_profile").await, IMPORTED + 1);
}

async fn bulk_work_takes_short_steps_only_beside_a_server_on_sqlite(world: &World) {
    let command = world.platform().await;
    let step = async || command.in_bulk(async { bulk::step_rows(1024) }).await;
    assert_eq!(step().await, 1024);
    let jishi = world.start().await;
    assert_eq!(step().await, if world.db.is_embedded() { 16 } else { 1024 });
    jishi.stop().await;
    assert_eq!(step().await, 1024);
}

async fn a_members_waiting_writes_do_not_come_before_an_order(world: &mut World) {
    const WAITING: usize = 60;
    let jishi = world.set("JISHI_DATABASE_TIMEOUT_MS", "60000").set("JISHI_RATE_LIMITS", "off").start().await;
    let greedy = jishi.new_member(1).await;
    let buyer = jishi.new_member(2).await;
    let sale = jishi.new_sale(json!({})).await;
    let post = greedy.new_post(&jishi.new_section("探店").await, "豆汁").await;
    let requests = async || jishi.metric(r#"jishi_load{what="requests"}"#).await as usize;

    let writer = jishi.app.platform.db.begin().await.unwrap();
    let comments = join_all((0..WAITING).map(|_| greedy.comment(&post, "好喝", None)));
    let order = async {
        eventually(WAITING, requests).await;
        buyer.order(&sale).await.is(201);
        world.count("posts_comment").await
    };
    let release = async {
        eventually(WAITING + 1, requests).await;
        drop(writer);
    };
    let (comments, earlier, ()) = tokio::join!(comments, order, release);
    assert!(comments.iter().all(|comment| comment.status == 201), "{comments:?}");
    assert!(earlier < WAITING as i64 / 2, "{earlier}");
}

stacks! {
    both: bulk_work_takes_short_steps_only_beside_a_server_on_sqlite;
    sqlite: orders_and_payments_get_in_between_the_short_steps_of_an_import,
        a_members_waiting_writes_do_not_come_before_an_order;
}
