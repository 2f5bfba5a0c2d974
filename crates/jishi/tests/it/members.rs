//! Creating, reading and editing profiles.

use std::time::Duration;

use futures_util::future::join_all;
use jishi_platform::db::Sql;
use serde_json::{Value, json};

use crate::harness::{World, eventually, id};

fn full_profile() -> Value {
    json!({
        "id": "1", "nickname": "𠮷田", "avatar_url": "https://cdn.example.com/a.png", "gender": "female",
        "birthday": "1990-02-28", "country": "CN", "province": "420000", "city": "429004", "signature": "你好 👋",
    })
}

async fn a_member_reads_back_as_created(world: &mut World) {
    let jishi = world.set("JISHI_URL_HOSTS", "cdn.example.com").start().await;
    let created = jishi.post("/v1/admin/members", full_profile()).await;
    assert_eq!((created.header("location"), created.header("etag")), ("/v1/members/1", "\"1\""));
    let read = jishi.as_member(1).get("/v1/members/me").await.is(200);
    assert_eq!(read, created.is(201));
    for (name, value) in full_profile().as_object().unwrap() {
        assert_eq!(&read[name], value, "{name}");
    }
    assert_eq!((&read["status"], &read["version"]), (&json!("active"), &json!(1)));
    jishi.post("/v1/admin/members", full_profile()).await.refused(409, "already_exists");
}

async fn an_id_is_generated_unless_it_is_given(world: &World) {
    let jishi = world.start().await;
    let create = async || id(&jishi.post("/v1/admin/members", json!({"nickname": "李"})).await.is(201));
    let first = create().await;
    let second = create().await;
    assert_ne!(first, second);
    assert_eq!(jishi.nickname_of(second.parse().unwrap()).await, "李");
    assert_eq!(jishi.post("/v1/admin/members", json!({})).await.invalid(), ["nickname:required"]);
}

async fn other_members_see_only_the_public_fields(world: &mut World) {
    let jishi = world.set("JISHI_URL_HOSTS", "cdn.example.com").start().await;
    jishi.post("/v1/admin/members", full_profile()).await.is(201);
    let other = jishi.new_member(2).await;
    // The owner reads first, so that their view is the one in the cache.
    assert_eq!(jishi.as_member(1).get("/v1/members/1").await.is(200)["birthday"], "1990-02-28");
    assert_eq!(
        other.get("/v1/members/1").await.is(200),
        json!({
            "id": "1", "version": 1, "nickname": "𠮷田", "avatar_url": "https://cdn.example.com/a.png",
            "gender": "female", "signature": "你好 👋",
        })
    );
    jishi.anonymous().get("/v1/members/1").await.refused(401, "unauthenticated");
    other.patch("/v1/members/1", json!({"signature": "mine"})).await.refused(403, "forbidden");
}

async fn a_patch_keeps_clears_and_announces_the_fields_that_changed(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    member.patch("/v1/members/me", json!({"signature": "hi", "gender": "male"})).await.is(200);
    let patch = json!({"signature": null, "nickname": "阿木", "country": "CN"});
    let profile = member.patch("/v1/members/me", patch.clone()).await.is(200);
    assert_eq!(
        (profile.get("signature"), &profile["gender"], &profile["version"]),
        (None, &json!("male"), &json!(3))
    );
    assert_eq!(member.get("/v1/members/me").await.is(200), profile);

    assert_eq!(member.patch("/v1/members/me", patch).await.is(200)["version"], 3);
    let refused = json!({"nickname": null, "signature": "lost?", "version": 9});
    assert_eq!(
        member.patch("/v1/members/me", refused).await.invalid(),
        ["nickname:required", "version:unknown_field"]
    );
    let events = jishi.events("jishi.profile.changed").await;
    assert_eq!(
        Value::from_iter(events.iter().map(|event| event["data"].clone())),
        json!([
            {"member_id": "1", "version": 2, "fields": ["gender", "signature"]},
            {"member_id": "1", "version": 3, "fields": ["country", "signature"]},
        ])
    );
}

async fn of_two_devices_with_one_etag_the_later_is_told(world: &World) {
    let first = world.start().await;
    let second = world.start().await;
    first.new_member(1).await;
    let etag = first.get("/v1/members/1").await.header("etag").to_owned();
    let devices = [(&first, "phone"), (&second, "tablet")].map(async |(jishi, signature)| {
        jishi
            .as_member(1)
            .header("if-match", &etag)
            .patch("/v1/members/me", json!({"signature": signature}))
            .await
    });
    let mut replies = join_all(devices).await;
    replies.sort_by_key(|reply| reply.status);
    replies[1].refused(412, "version_conflict");
    let stored: Vec<String> = world.query("SELECT signature FROM profiles_profile").await;
    assert_eq!(replies[0].is(200)["signature"], stored[0]);
}

async fn five_patches_at_once_are_all_stored(world: &World) {
    let instances = [world.start().await, world.start().await];
    instances[0].new_member(1).await;
    let fields = [
        ("nickname", "林䶮"),
        ("gender", "male"),
        ("birthday", "2000-01-01"),
        ("country", "JP"),
        ("signature", "hi"),
    ];
    let patches = fields.iter().zip(instances.iter().cycle()).map(async |((name, value), jishi)| {
        jishi.as_member(1).patch("/v1/members/me", json!({*name: value})).await.is(200)
    });
    let last = join_all(patches).await.into_iter().max_by_key(|profile| profile["version"].as_i64()).unwrap();
    assert_eq!(last["version"], 6);
    assert!(fields.iter().all(|(name, value)| last[name] == *value), "{last}");
    for jishi in &instances {
        eventually(last.clone(), async || jishi.get("/v1/members/1").await.is(200)).await;
    }
}

async fn an_edit_that_uses_up_its_retries_is_a_clear_conflict(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let mut rival = world.db.begin().await.unwrap();
    rival.execute(Sql::new("UPDATE profiles_profile SET signature = 'held' WHERE id = 1")).await.unwrap();
    member.patch("/v1/members/me", json!({"nickname": "李"})).await.refused(409, "edit_conflict");
    assert_eq!(jishi.nickname_of(1).await, "阿木");
}

async fn an_operators_edit_needs_a_reason_and_is_audited(world: &World) {
    let jishi = world.start().await;
    jishi.new_members(1..=2).await;
    let changes = json!({"nickname": null});
    assert_eq!(
        jishi.patch("/v1/admin/members/1", json!({"changes": changes})).await.invalid(),
        ["reason:required"]
    );
    let edit = json!({"reason": "违规昵称", "changes": changes});
    assert_eq!(jishi.patch("/v1/admin/members/1", edit.clone()).await.is(200).get("nickname"), None);
    jishi.patch("/v1/admin/members/3", edit).await.refused(404, "not_found");

    let records = jishi.list("/v1/admin/audit?member_id=1").await;
    let expected = json!({
        "id": records[0]["id"], "created_at": records[0]["created_at"],
        "actor": "admin_token", "action": "profile.changed", "target": "members/1", "version": 2, "member_id": "1",
        "reason": "违规昵称", "before": {"nickname": "阿木"}, "after": {"nickname": null}, "source_address": "127.0.0.1",
    });
    assert_eq!((records.len(), &records[0]), (2, &expected));
}

async fn audit_records_go_after_the_configured_days(world: &mut World) {
    let jishi = world.set("JISHI_AUDIT_DAYS", "2").start().await;
    jishi.new_member(1).await;
    world.advance(Duration::from_secs(30 * 3600));
    jishi.new_member(2).await;
    world.advance(Duration::from_secs(30 * 3600));
    eventually([2], async || world.query::<i64>("SELECT member_id FROM platform_audit").await).await;
}

stacks! {
    both: a_member_reads_back_as_created, an_id_is_generated_unless_it_is_given,
        other_members_see_only_the_public_fields, a_patch_keeps_clears_and_announces_the_fields_that_changed,
        of_two_devices_with_one_etag_the_later_is_told, five_patches_at_once_are_all_stored,
        an_operators_edit_needs_a_reason_and_is_audited, audit_records_go_after_the_configured_days;
    mysql: an_edit_that_uses_up_its_retries_is_a_clear_conflict;
}
