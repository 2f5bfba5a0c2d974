//! A profile's versions, rollback and eviction.

use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Client, Reply, World, eventually};

async fn roll_back(jishi: &Client, version: usize) -> Reply {
    jishi.post("/v1/admin/members/1/rollback", json!({"reason": "被盗号", "version": version})).await
}

fn content(mut profile: Value) -> Value {
    profile
        .as_object_mut()
        .unwrap()
        .retain(|name, _| !["version", "updated_at", "status"].contains(&name.as_str()));
    profile
}

async fn every_earlier_version_can_be_brought_back_but_no_ban_is_lifted(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let mut versions = vec![jishi.profile(1).await];
    for changes in [
        json!({"gender": "female", "birthday": "1990-01-31", "extra": {"job_title": "厨师", "graduation_year": 2012}}),
        json!({"nickname": null, "add_operator_tags": [{"name": "vip", "expires_at": "2090-01-01T00:00:00Z"}]}),
        json!({"gender": null, "extra": {"job_title": null, "interest_tags": ["茶"]}, "operator_tags": ["旧"]}),
        json!({"status": "disabled", "extra": null, "city": "440300"}),
    ] {
        versions.push(jishi.edit_member(1, changes).await.is(200));
    }
    for version in [2, 4, 1, 3, 5] {
        let restored = roll_back(&jishi, version).await.is(200);
        assert_eq!(restored["status"], "disabled");
        assert_eq!(content(restored), content(versions[version - 1].clone()), "version {version}");
    }
    assert_eq!(roll_back(&jishi, 11).await.invalid(), ["version:out_of_range"]);
    let history = jishi.list("/v1/admin/members/1/history?limit=4").await;
    assert_eq!(
        Value::from_iter(history.iter().map(|record| record["version"].clone())),
        json!([10, 9, 8, 7, 6, 5, 4, 3, 2, 1])
    );
    assert_eq!(history[0]["action"], json!("profile.rolled_back"));
    assert_eq!(history[0]["reason"], json!("被盗号"));
    assert_eq!(history[6]["before"]["extra"], json!({"job_title": "厨师", "interest_tags": null}));
}

async fn a_rollback_past_the_kept_records_is_refused(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    jishi.edit_member(1, json!({"signature": "二"})).await.is(200);
    world.advance(Duration::from_secs(181 * 24 * 3600));
    eventually(0, async || world.count("platform_audit").await).await;
    jishi.edit_member(1, json!({"signature": "三"})).await.is(200);
    roll_back(&jishi, 1).await.refused(409, "history_pruned");
    assert_eq!(roll_back(&jishi, 2).await.is(200)["signature"], "二");
}

async fn an_eviction_shows_a_row_that_was_changed_by_hand(world: &World) {
    let first = world.start().await;
    let second = world.start().await;
    first.new_member(1).await;
    second.profile(1).await;
    world.execute("UPDATE profiles_profile SET nickname = '李'").await;
    assert_eq!(second.nickname_of(1).await, "阿木");
    first.post("/v1/admin/members/1/eviction", json!({"reason": "手工修复"})).await.is(200);
    eventually("李", async || second.nickname_of(1).await).await;
    assert_eq!(second.filtered("nickname_prefix=李").await, [1]);
}

stacks! {
    both: every_earlier_version_can_be_brought_back_but_no_ban_is_lifted, a_rollback_past_the_kept_records_is_refused,
        an_eviction_shows_a_row_that_was_changed_by_hand;
}
