//! A connection that breaks or freezes in mid-transaction.

use jishi_platform::db::Sql;
use serde_json::json;

use crate::harness::{Cut, Proxy, World, eventually};

async fn order_through(world: &mut World, cut: Cut) {
    let proxy = Proxy::install(world, "INSERT INTO sales_order", cut).await;
    let jishi = world.start().await;
    let sale = jishi.new_sale(json!({"stock": 5})).await;
    let order = jishi.new_member(1).await.order(&sale).await.is(201);
    assert!(proxy.has_cut());
    assert_eq!((jishi.orders_of(&sale).await, jishi.remaining_in(&sale).await), (vec![order], 4));
    assert_eq!(jishi.events("jishi.order.created").await.len(), 1);
}

async fn a_commit_whose_answer_was_lost_is_looked_up(world: &mut World) {
    order_through(world, Cut::AfterCommit).await;
}

async fn a_commit_that_never_arrived_is_made_again(world: &mut World) {
    order_through(world, Cut::BeforeCommit).await;
}

async fn the_locks_of_a_frozen_instance_are_freed(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let sale = jishi.new_sale(json!({})).await;
    let mut frozen = jishi.app.platform.db.begin().await.unwrap();
    frozen.execute(Sql::new("UPDATE sales_sale SET remaining = 0 WHERE id > 0")).await.unwrap();
    assert_eq!(member.order(&sale).await.header("retry-after"), "1");
    eventually(201, async || member.order(&sale).await.status).await;
}

stacks! {
    mysql: a_commit_whose_answer_was_lost_is_looked_up, a_commit_that_never_arrived_is_made_again,
        the_locks_of_a_frozen_instance_are_freed;
}
