//! Extension fields and completeness.

use futures_util::future::join_all;
use serde_json::{Map, Value, json};

use crate::harness::{Client, World, because, eventually};

async fn distribution(jishi: &Client) -> Value {
    let distribution = jishi.get("/v1/admin/completeness").await.is(200);
    let scores = distribution["scores"]
        .as_array()
        .unwrap()
        .iter()
        .map(|at| json!([at["completeness"], at["members"]]));
    if distribution["is_recomputing"] == true { Value::Null } else { scores.collect() }
}

async fn values_are_held_to_their_definitions_all_at_once(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let extra = json!({
        "shoe_size": 42, "job_title": 7, "graduation_year": 1800, "education": "guru", "notify_likes": "yes",
        "homepage_url": "https://other.example/", "interest_tags": vec!["茶"; 11], "personal_tags": ["长".repeat(21)],
        "verification_state": "verified",
    });
    assert_eq!(
        member.patch("/v1/members/me", json!({"extra": extra, "operator_tags": ["vip"]})).await.invalid(),
        [
            "extra.education:not_a_choice",
            "extra.graduation_year:out_of_range",
            "extra.homepage_url:host_not_allowed",
            "extra.interest_tags:too_many",
            "extra.job_title:wrong_type",
            "extra.notify_likes:wrong_type",
            "extra.personal_tags:too_long",
            "extra.shoe_size:unknown_field",
            "extra.verification_state:not_writable",
            "operator_tags:unknown_field",
        ]
    );
    let staffs = json!({"verification_state": "verified", "verified_on": "2026-01-31"});
    jishi
        .edit_member(1, json!({"extra": staffs, "operator_tags": [{"name": "vip", "shown": true}]}))
        .await
        .is(200);
    let own =
        json!({"job_title": "厨师 🍳", "interest_tags": ["茶", "猫"], "verification_state": "verified"});
    member.patch("/v1/members/me", json!({"extra": own})).await.is(200);
    let merged = member
        .patch("/v1/members/me", json!({"extra": {"job_title": null, "notify_likes": false}}))
        .await
        .is(200);
    assert_eq!(
        merged["extra"].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["interest_tags", "notify_likes", "verification_state", "verified_on"]
    );
    assert_eq!(
        member.patch("/v1/members/me", json!({"extra": {"verified_on": null}})).await.invalid(),
        ["extra.verified_on:not_writable"]
    );
    let cleared = member.patch("/v1/members/me", json!({"extra": null})).await.is(200);
    assert_eq!((&cleared["extra"], &cleared["operator_tags"]), (&staffs, &json!(["vip"])));
}

async fn a_faulty_schema_is_refused_whole(world: &World) {
    let jishi = world.start().await;
    let fields = json!({
        "fine": {"type": "text"}, "Bad Key": {"type": "text"}, "phone": {"type": "text"}, "age": {"type": "number"},
        "untyped": {}, "pick": {"type": "choice"}, "flag": {"type": "boolean", "max_length": 3, "privacy": "secret"},
        "school_name": null, "job_title": {"retired": true},
    });
    assert_eq!(
        jishi.edit_schema(json!({"fields": fields, "weights": {"charm": 1}})).await.invalid(),
        [
            "fields.Bad Key:not_a_key",
            "fields.age:taken",
            "fields.flag.max_length:excluded",
            "fields.flag.privacy:not_a_choice",
            "fields.phone:taken",
            "fields.pick.choices:required",
            "fields.school_name:required",
            "fields.untyped.type:required",
            "weights.charm:unknown_field",
            "weights:wrong_sum",
        ]
    );
    assert_eq!(jishi.get("/v1/profile-schema").await.is(200)["version"], 1);
}

async fn a_change_of_type_upgrades_what_it_can_and_loses_nothing(world: &World) {
    let first = world.start().await;
    let second = world.start().await;
    first.new_members(1..=2).await;
    first.edit_schema(json!({"fields": {"height": {"type": "text", "searchable": true}}})).await.is(200);
    // A write goes by the stored schema, also on an instance that has not heard of it yet.
    second.edit_member(1, json!({"extra": {"height": "170"}})).await.is(200);
    second.edit_member(2, json!({"extra": {"height": "高"}})).await.is(200);
    let heights = async || {
        json!([second.profile(1).await["extra"]["height"], second.profile(2).await["extra"]["height"]])
    };
    assert_eq!(heights().await, json!(["170", "高"]));

    first.edit_schema(json!({"fields": {"height": {"type": "number"}}})).await.is(200);
    eventually(json!([170, null]), heights).await;
    eventually([1], async || second.filtered("extra.height=170.0").await).await;
    second.edit_member(2, json!({"extra": {"job_title": "厨师"}})).await.is(200);

    first.edit_schema(json!({"fields": {"height": {"retired": true}}})).await.is(200);
    eventually(json!([null, null]), heights).await;
    first.edit_schema(json!({"fields": {"height": {"type": "text", "retired": false}}})).await.is(200);
    eventually(json!(["170", "高"]), heights).await;
}

async fn an_event_names_the_extension_fields_together_past_a_kilobyte(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let each =
        |count, value: Value| Map::from_iter((0..count).map(|n| (format!("field_{n:03}"), value.clone())));
    jishi.edit_schema(json!({"fields": each(200, json!({"type": "number"}))})).await.is(200);
    for count in [1].into_iter().chain(36..44).chain([200]) {
        jishi
            .edit_member(1, json!({"signature": count.to_string(), "extra": each(count, json!(count))}))
            .await
            .is(200);
    }
    let events = jishi.events("jishi.profile.changed").await;
    assert!(events.iter().all(|event| event.to_string().len() < 1000));
    assert_eq!(events[0]["data"]["fields"], json!(["extra.field_000", "signature"]));
    assert_eq!(events[9]["data"]["fields"], json!(["extra", "signature"]));
    assert_eq!(jishi.profile(1).await["extra"], json!(each(200, json!(200))));
}

async fn completeness_rises_and_falls_with_the_fields(world: &mut World) {
    let jishi = world.set("JISHI_URL_HOSTS", "cdn.example.com").start().await;
    let member = jishi.new_members(1..=2).await.remove(0);
    let missing = json!([
        "extra.interest_tags",
        "avatar_url",
        "extra.job_title",
        "birthday",
        "region",
        "signature",
        "gender"
    ]);
    assert_eq!(member.profile(1).await["missing_fields"], missing);
    let rest = json!({
        "avatar_url": "https://cdn.example.com/a.png", "gender": "undisclosed", "birthday": "1990-01-31", "province": "440000",
        "signature": "你好", "extra": {"job_title": "厨师", "interest_tags": ["茶"]},
    });
    assert_eq!(member.patch("/v1/members/me", rest).await.is(200)["completeness"], 100);
    assert_eq!(distribution(&jishi).await, json!([[10, 1], [100, 1]]));
    let emptied = member
        .patch("/v1/members/me", json!({"signature": " ", "birthday": null, "extra": {"interest_tags": []}}))
        .await
        .is(200);
    assert_eq!(
        (&emptied["completeness"], distribution(&jishi).await),
        (&json!(55), json!([[10, 1], [55, 1]]))
    );
}

async fn new_weights_reach_every_stored_score_while_members_are_written(world: &World) {
    let rows: String = (1..=600)
        .map(|id| {
            format!("{id},阿木,{}\n", if id % 3 == 0 { format!("13800000{id:03}") } else { String::new() })
        })
        .collect();
    world.file("members.csv", format!("user_id,nickname,phone\n{rows}"));
    assert_eq!(world.run(&["import", "members", "members.csv"]).await.code, 0);
    let first = world.start().await;
    let second = world.start().await;
    assert_eq!(
        (distribution(&first).await, &first.profile(3).await["completeness"]),
        (json!([[10, 600]]), &json!(10))
    );

    let reweighing = first.edit_schema(
        json!({"weights": {"nickname": 15, "phone": 20}, "fields": {"interest_tags": {"weight": 0}}}),
    );
    let (reweighed, _) = tokio::join!(reweighing, join_all((601..=640).map(|id| second.new_member(id))));
    reweighed.is(200);
    let profile = first.profile(3).await;
    assert_eq!((&profile["completeness"], &profile["version"]), (&json!(35), &json!(1)));
    second.patch("/v1/admin/members/3/account", because(json!({"phone": null}))).await.is(200);
    eventually(json!([[15, 441], [35, 199]]), async || distribution(&second).await).await;
    assert_eq!(world.count("profiles_profile WHERE completeness = 35").await, 199);
}

async fn a_member_makes_ten_changes_a_minute_on_all_instances_together(world: &World) {
    let instances = [world.start().await, world.start().await];
    instances[0].new_member(1).await;
    let edit = async |n: usize| {
        instances[n % 2].as_member(1).patch("/v1/members/me", json!({"signature": n.to_string()})).await
    };
    let replies = join_all((0..14).map(edit)).await;
    let count = |status| replies.iter().filter(|reply| reply.status == status).count();
    assert_eq!((count(200), count(429)), (10, 4));
    instances[0].edit_member(1, json!({"signature": null})).await.is(200);
    world.advance(std::time::Duration::from_secs(60));
    edit(0).await.is(200);
}

async fn an_import_reads_extension_fields_by_their_keys(world: &World) {
    let rows = "1,厨师,茶、猫,2012.0,是,2026/1/31\n2,,,soon,,\n";
    world.file(
        "members.csv",
        format!("user_id,job_title,interest_tags,graduation_year,notify_likes,verified_on\n{rows}"),
    );
    let outcome = world.run(&["import", "members", "members.csv"]).await;
    assert_eq!(outcome.stderr.lines().next(), Some("line 3: extra.graduation_year: must be a number"));
    let extra = json!({"job_title": "厨师", "interest_tags": ["茶", "猫"], "graduation_year": 2012, "notify_likes": true, "verified_on": "2026-01-31"});
    assert_eq!(world.start().await.profile(1).await["extra"], extra);
}

stacks! {
    both: values_are_held_to_their_definitions_all_at_once, a_change_of_type_upgrades_what_it_can_and_loses_nothing,
        an_event_names_the_extension_fields_together_past_a_kilobyte, completeness_rises_and_falls_with_the_fields,
        new_weights_reach_every_stored_score_while_members_are_written,
        a_member_makes_ten_changes_a_minute_on_all_instances_together, an_import_reads_extension_fields_by_their_keys;
    sqlite: a_faulty_schema_is_refused_whole;
}
