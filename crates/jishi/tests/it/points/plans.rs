//! SQLite takes no hint, and it would be right but slow to search a long ledger by its member alone.

use std::sync::Arc;

use jishi_platform::db::Sql;
use parking_lot::Mutex;

use super::spending::{give_back, order};
use crate::harness::World;

async fn a_ledger_is_searched_by_source_and_by_kind_through_their_indexes(world: &World) {
    let statements = Arc::new(Mutex::new(Vec::<Sql>::new()));
    let heard = statements.clone();
    let jishi = world.start_with_listener(move |sql| heard.lock().push(sql.clone())).await;
    jishi.new_member(1).await;
    jishi.post_points(1, "gift", 100).await.is(201);
    give_back(&jishi, &Vec::from_iter((1..=128).map(order))).await;
    jishi.get("/v1/members/1/points/entries?kind=adjustment&month=2027-01").await.is(200);

    for (condition, index) in [("source_key IN", "uk_source"), ("entry_number + 0 > 1000", "idx_kind")] {
        let select = statements.lock().iter().rfind(|sql| sql.text().contains(condition)).cloned().unwrap();
        let plan = world.db.rows(Sql::new("EXPLAIN QUERY PLAN ").append(select)).await.unwrap();
        let steps = Vec::from_iter(plan.iter().map(|step| step.get::<String>("detail").unwrap()));
        assert!(steps.iter().any(|step| step.contains(index)), "{condition}: {steps:?}");
    }
}

stacks! {
    sqlite: a_ledger_is_searched_by_source_and_by_kind_through_their_indexes;
}
