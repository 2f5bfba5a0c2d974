//! Points that are spent inside another domain's transaction.

use futures_util::future::join_all;
use jishi_kernel::{Error, Id, MemberId, Result};
use jishi_platform::db::retrying;
use jishi_points::{Receipt, Spend};

use crate::harness::{Instance, World, eventually};

fn spend(key: &str, amount: i64) -> Spend<'_> {
    Spend { member_id: MemberId::new(1), key, amount, reason: Some("兑换代金券") }
}

async fn start_with_100_points(world: &World) -> Instance {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    jishi.post_points(1, "gift", 100).await.is(201);
    // This puts the account in the cache, so that a later read shows whether it was invalidated.
    assert_eq!(jishi.points_of(1).await["balance"], 100);
    jishi
}

async fn commit_spend(jishi: &Instance, key: &str, amount: i64) -> Result<Receipt> {
    retrying(|| async {
        let mut write = jishi.app.platform.write().await?;
        let receipt = jishi.app.points.spend_in(&mut write, spend(key, amount)).await?;
        write.commit().await.map(|()| receipt)
    })
    .await
}

async fn commit_refund(jishi: &Instance, key: &str) -> Result<Receipt> {
    let mut write = jishi.app.platform.write().await?;
    let receipt = jishi.app.points.refund_in(&mut write, MemberId::new(1), key).await?;
    write.commit().await.map(|()| receipt)
}

fn conflict_code(outcome: &Result<Receipt>) -> Option<&'static str> {
    if let Err(Error::Conflict { code, .. }) = outcome { Some(code) } else { None }
}

async fn a_spend_is_rolled_back_or_committed_with_the_callers_transaction(world: &World) {
    let jishi = start_with_100_points(world).await;
    let mut write = jishi.app.platform.write().await.unwrap();
    assert_eq!(jishi.app.points.spend_in(&mut write, spend("orders/7", 60)).await.unwrap().balance, 40);
    let second = jishi.app.points.spend_in(&mut write, spend("orders/8", 60)).await;
    assert_eq!(conflict_code(&second), Some("insufficient_points"));
    drop(write);
    assert_eq!(jishi.statement_of(1).await.len(), 1);
    assert_eq!(jishi.points_of(1).await["balance"], 100);

    let receipt = commit_spend(&jishi, "orders/7", 30).await.unwrap();
    assert_eq!(jishi.points_of(1).await["balance"], 70);
    assert_eq!(commit_spend(&jishi, "orders/7", 30).await.unwrap().id, receipt.id);
    assert!(matches!(commit_spend(&jishi, "orders/7", 31).await, Err(Error::KeyReused(_))));
    assert!(matches!(commit_spend(&jishi, "orders/9", -5).await, Err(Error::Invalid(_))));
    assert_eq!(jishi.statement_of(1).await[1]["source"], "spends/orders/7");
    eventually(2, async || jishi.events("jishi.points.changed").await.len()).await;
    assert_eq!(world.drifts().await, [""; 0]);
}

async fn a_refund_gives_the_points_back_once_and_earns_nothing(world: &World) {
    let jishi = start_with_100_points(world).await;
    assert_eq!(conflict_code(&commit_refund(&jishi, "orders/7").await), Some("not_reversible"));
    commit_spend(&jishi, "orders/7", 30).await.unwrap();
    let refund = commit_refund(&jishi, "orders/7").await.unwrap();
    assert_eq!(refund.amount, 30);
    assert_eq!(commit_refund(&jishi, "orders/7").await.unwrap().id, refund.id);
    let points = jishi.points_of(1).await;
    assert_eq!(points["balance"], 100);
    assert_eq!(points["lifetime_earned"], 100);
    assert_eq!(world.drifts().await, [""; 0]);
}

async fn spends_at_the_same_time_never_overdraw(world: &World) {
    let jishi = start_with_100_points(world).await;
    let keys = Vec::from_iter((0..8).map(|order| format!("orders/{order}")));
    let outcomes = join_all(keys.iter().map(|key| commit_spend(&jishi, key, 30))).await;
    let refused = outcomes.iter().filter(|outcome| conflict_code(outcome) == Some("insufficient_points"));
    assert_eq!(refused.count(), 5);
    assert_eq!(jishi.points_of(1).await["balance"], 10);
    assert_eq!(world.drifts().await, [""; 0]);
}

stacks! {
    both: a_spend_is_rolled_back_or_committed_with_the_callers_transaction,
        a_refund_gives_the_points_back_once_and_earns_nothing, spends_at_the_same_time_never_overdraw;
}
