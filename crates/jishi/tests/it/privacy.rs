//! Who sees what of a member.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Client, World, because, each, eventually};

const SECRET: [&str; 5] = ["13877770001", "markmail", "马克本名", "E7777000", "mark-subject"];
const CONTROLLED_CORE: [&str; 7] = ["1977-07-17", "NZ", "650000", "新疆", "659001", "石河子", "mark-tag"];

/// A member with a marker in every controlled field that can hold one. Returns the markers.
async fn create_marked_member(jishi: &Client) -> Vec<String> {
    let schema = jishi.get("/v1/profile-schema").await.is(200);
    let mut markers = CONTROLLED_CORE.map(String::from).to_vec();
    let mut extra = json!({});
    for (key, field) in
        schema["fields"].as_object().unwrap().iter().filter(|(_, field)| field["privacy"] == "controlled")
    {
        let text = format!("mark-{}-", markers.len());
        extra[key] = match field["type"].as_str().unwrap() {
            "text" => json!(text),
            "text_list" => json!([text]),
            "url" => json!(format!("https://cdn.example.com/{text}")),
            "date" => json!("1977-07-17"),
            "number" => json!(1977),
            "boolean" => json!(true),
            _ => field["choices"][0].clone(),
        };
        // Events name fields, but only a reply that holds a value has its name as a key.
        markers.extend([format!("\"{key}\":"), text]);
    }
    let member = json!({
        "id": "1", "nickname": "阿木", "birthday": "1977-07-17", "country": "NZ", "province": "650000", "city": "659001",
        "operator_tags": [{"name": "mark-tag", "shown": true}], "extra": extra, "phone": SECRET[0], "email": "markmail@example.com",
        "legal_name": SECRET[2], "legal_id": SECRET[3], "subject": SECRET[4],
    });
    jishi.post("/v1/admin/members", member.clone()).await.is(201);
    // Refusals of the same values, for the log.
    jishi.post("/v1/admin/members", member).await.is(409);
    markers
}

/// What every route that reads answers about member 1.
async fn all_replies_about_member(caller: &Client, document: &Value) -> String {
    let mut told = String::new();
    for (path, _) in
        document["paths"].as_object().unwrap().iter().filter(|(_, item)| item.get("get").is_some())
    {
        let query = if path.ends_with("/search") { "?nickname_prefix=阿" } else { "" };
        // These hold definitions, whose names are among the markers.
        if !["/v1/profile-schema", "/v1/regions"].contains(&path.as_str()) {
            told += &caller.get(&format!("{}{query}", path.replace("{id}", "1"))).await.text;
        }
    }
    for fields in [json!(null), json!(["extra"]), json!(["birthday", "extra.job_title"])] {
        told += &caller.post("/v1/members/batch-get", json!({"ids": ["1"], "fields": fields})).await.text;
    }
    told + &caller.patch("/v1/members/1", json!({})).await.text + &caller.edit_member(1, json!({})).await.text
}

fn found<'a>(markers: impl IntoIterator<Item = &'a str>, text: &str) -> Vec<&'a str> {
    markers.into_iter().filter(|marker| text.contains(marker)).collect()
}

async fn no_marker_reaches_a_caller_without_the_right_nor_an_event_nor_the_log(world: &mut World) {
    let jishi =
        world.set("JISHI_URL_HOSTS", "cdn.example.com").set("JISHI_LOG_LEVEL", "debug").serve(&[]).await;
    let markers = create_marked_member(&jishi).await;
    let document = jishi.get("/openapi.json").await.is(200);
    let everything = || markers.iter().map(String::as_str).chain(SECRET);

    // The entitled read first, so that their replies are the ones in the caches.
    let own = all_replies_about_member(&jishi.as_member(1), &document).await;
    assert_eq!(
        found(SECRET.into_iter().chain(CONTROLLED_CORE), &own).len(),
        SECRET.len() + CONTROLLED_CORE.len()
    );
    assert!(markers.iter().filter(|marker| marker.starts_with('"')).all(|marker| own.contains(marker)));
    for staff in [jishi.clone(), jishi.new_operator("support", None).await] {
        let told = all_replies_about_member(&staff, &document).await;
        assert_eq!((found(SECRET, &told), found(CONTROLLED_CORE, &told)), (vec![], CONTROLLED_CORE.to_vec()));
    }

    let scopes: Vec<_> = document["components"]["schemas"]["Scope"]["enum"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(Value::as_str)
        .collect();
    let shop = crate::harness::id(&jishi.post("/v1/admin/shops", json!({"name": "店"})).await.is(201));
    for stranger in [
        jishi.anonymous(),
        jishi.new_member(2).await,
        jishi.new_service(&scopes).await,
        jishi.new_operator("shop_staff", Some(&shop)).await,
    ] {
        let told = all_replies_about_member(&stranger, &document).await;
        // Digits and capitals turn up in ids and cursors by chance.
        let quoted: Vec<_> =
            everything()
                .map(|marker| {
                    if marker.len() < 7 && marker.is_ascii() {
                        format!("\"{marker}\"")
                    } else {
                        marker.into()
                    }
                })
                .collect();
        assert_eq!(found(quoted.iter().map(String::as_str), &told), [""; 0], "{told}");
    }
    assert_eq!(found(everything().filter(|marker| marker.len() > 6), &jishi.output()), [""; 0]);
}

async fn a_member_reads_no_internal_tag_anywhere(world: &World) {
    let jishi = world.start().await;
    let document = jishi.get("/openapi.json").await.is(200);
    let new = json!({"id": "1", "nickname": "阿木", "operator_tags": ["疑似羊毛党"]});
    jishi.post("/v1/admin/members", new).await.is(201);
    let expiring = json!({"name": "观察中", "expires_at": "2090-01-01T00:00:00Z"});
    jishi.edit_member(1, json!({"add_operator_tags": [expiring]})).await.is(200);
    jishi.edit_member(1, json!({"add_operator_tags": ["难缠"], "signature": "喝茶"})).await.is(200);
    // Staff read first, so that their reply is the one in the cache.
    assert_eq!(jishi.profile(1).await["internal_operator_tags"], json!(["疑似羊毛党", "观察中", "难缠"]));

    let member = jishi.as_member(1);
    let told = [
        all_replies_about_member(&member, &document).await,
        member.patch("/v1/members/me", json!({"nickname": "木木"})).await.is(200).to_string(),
        member.put("/v1/members/me/status", json!({"status": "active"})).await.is(200).to_string(),
    ];
    assert_eq!(found(["疑似羊毛党", "观察中", "难缠", "operator_tag"], &told.concat()), [""; 0]);
    let export = member.get("/v1/members/me/export").await.is(200);
    let edits =
        export["history"].as_array().unwrap().iter().filter(|item| item["action"] == "profile.changed");
    assert_eq!(each(edits, "after"), json!([{"nickname": "木木"}, {"signature": "喝茶"}]));
    assert_eq!(jishi.profile(1).await["operator_tags"], json!(["疑似羊毛党", "观察中", "难缠"]));
}

async fn stored_tags_stay_shown_until_a_review_hides_them_for_good(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    jishi.new_member(2).await;
    let tags = json!([{"name": "risky", "shown": true}, {"name": "vip", "expires_at": "2090-01-01T00:00:00Z", "shown": true}]);
    jishi.edit_member(1, json!({"operator_tags": tags})).await.is(200);
    jishi.edit_member(2, json!({"operator_tags": ["vip"]})).await.is(200);
    // The very form in which tags were stored before they could be internal.
    let stored: Vec<String> =
        world.query("SELECT tags_json FROM profiles_extension WHERE member_id = 1").await;
    assert_eq!(
        serde_json::from_str::<Value>(&stored[0]).unwrap(),
        json!(["risky", {"name": "vip", "expires_at": "2090-01-01T00:00:00.000Z"}])
    );
    let member = jishi.as_member(1);
    let sent_back = jishi.edit_member(1, json!({"operator_tags": ["risky", "vip"]})).await.is(200);
    assert_eq!(member.profile(1).await, sent_back);

    let first = jishi.get("/v1/admin/operator-tags?limit=1").await.is(200);
    assert_eq!(first["items"], json!([{"name": "risky", "shown_count": 1, "internal_count": 0}]));
    let next = format!("/v1/admin/operator-tags?limit=1&cursor={}", first["next_cursor"].as_str().unwrap());
    assert_eq!(
        jishi.get(&next).await.is(200),
        json!({"items": [{"name": "vip", "shown_count": 1, "internal_count": 1}], "next_cursor": null})
    );

    jishi.edit_member(1, json!({"hide_operator_tags": ["risky"]})).await.is(200);
    let rollback = json!({"reason": "r", "version": sent_back["version"]});
    jishi.post("/v1/admin/members/1/rollback", rollback.clone()).await.is(200);
    assert_eq!(member.profile(1).await["operator_tags"], json!(["vip"]));
    jishi.edit_member(1, json!({"remove_operator_tags": ["risky"]})).await.is(200);
    jishi.post("/v1/admin/members/1/rollback", rollback).await.is(200);
    let export = member.get("/v1/members/me/export").await.is(200);
    assert_eq!(export["profile"]["operator_tags"], json!(["vip"]));
    assert_eq!(found(["risky", "vip"], &export["history"].to_string()), ["vip"]);
    jishi.edit_member(2, json!({"show_operator_tags": ["vip"]})).await.is(200);
    assert_eq!(jishi.as_member(2).profile(2).await["operator_tags"], json!(["vip"]));
}

async fn a_key_sees_the_fields_that_it_is_granted_and_no_others(world: &mut World) {
    let jishi = world.set("JISHI_URL_HOSTS", "cdn.example.com").start().await;
    create_marked_member(&jishi).await;
    let new_key = async |grants: Value| {
        jishi
            .post(
                "/v1/admin/service-keys",
                json!({"name": "a", "scopes": ["members:read"], "grants": grants}),
            )
            .await
    };
    for secret_or_unknown in ["phone", "extra.nothing", "extra"] {
        assert_eq!(new_key(json!([secret_or_unknown])).await.invalid(), ["grants:not_a_field"]);
    }
    for (grant, beyond_the_public) in [
        ("age_band", &["age_band"][..]),
        ("birthday", &["age", "age_band", "birthday"]),
        ("city", &["city", "city_name"]),
        ("region", &["city", "city_name", "country", "province", "province_name"]),
        ("extra.job_title", &["extra"]),
    ] {
        let profile =
            jishi.bearer(new_key(json!([grant])).await.is(201)["token"].as_str().unwrap()).profile(1).await;
        let expected: BTreeSet<_> =
            ["id", "version", "nickname", "gender"].iter().chain(beyond_the_public).copied().collect();
        assert_eq!(
            profile.as_object().unwrap().keys().map(String::as_str).collect::<BTreeSet<_>>(),
            expected
        );
        assert!(profile["extra"].as_object().is_none_or(|extra| extra.keys().eq(["job_title"])));
    }
}

async fn a_ready_reply_goes_only_to_its_audience_and_ends_with_a_tag(world: &World) {
    let jishi = world.start().await;
    let [member, other] = [jishi.new_member(1).await, jishi.new_member(2).await];
    let expires_at = world.clock.now() + Duration::from_secs(30);
    let tags = json!(["难缠", {"name": "vip", "shown": true, "expires_at": expires_at}]);
    jishi.edit_member(1, json!({"add_operator_tags": tags})).await.is(200);
    let readers = [(&member, json!(["vip"])), (&jishi, json!(["难缠", "vip"])), (&other, Value::Null)];
    for (reader, tags) in readers.iter().cycle().take(6) {
        assert_eq!(&reader.hot_profile(1).await["operator_tags"], tags);
    }
    world.advance(Duration::from_secs(30));
    assert_eq!(member.profile(1).await["operator_tags"], Value::Null);
}

async fn a_field_that_stops_being_public_leaves_the_cached_replies(world: &World) {
    let first = world.start().await;
    let second = world.start().await;
    first
        .post("/v1/admin/members", json!({"id": "1", "nickname": "阿木", "extra": {"status_text": "在路上"}}))
        .await
        .is(201);
    let service = first.new_service(&["members:read"]).await;
    let elsewhere = second.new_member(2).await;
    for reader in [&service, &elsewhere] {
        assert_eq!(reader.hot_profile(1).await["extra"], json!({"status_text": "在路上"}));
    }
    first
        .patch(
            "/v1/admin/profile-schema",
            because(json!({"fields": {"status_text": {"privacy": "controlled"}}})),
        )
        .await
        .is(200);
    assert_eq!(service.profile(1).await.get("extra"), None);
    eventually(false, async || elsewhere.profile(1).await.get("extra").is_some()).await;
}

async fn a_member_who_walks_the_ids_is_stopped_and_no_one_else(world: &World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    let mut answered = 0;
    while members[0].get(&format!("/v1/members/{}", answered + 2)).await.status != 429 {
        answered += 1;
        assert!(answered < 1000);
    }
    assert!(answered >= 300);
    members[0].profile(1).await;
    members[1].profile(1).await;
}

async fn a_batch_keeps_its_order_names_the_missing_and_obeys_its_mask(world: &World) {
    let jishi = world.start().await;
    jishi.new_members(1..=3).await[1]
        .put("/v1/members/me/status", json!({"status": "deactivated"}))
        .await
        .is(200);
    let service = jishi.new_service(&["members:read"]).await;
    let get = async |request: Value| service.post("/v1/members/batch-get", request).await;
    let item = |id: &str| json!({"id": id, "version": 1, "nickname": "阿木"});
    assert_eq!(
        get(json!({"ids": ["3", "9", 1, "2", "3"], "fields": ["nickname"]})).await.is(200),
        json!({"items": [item("3"), item("1")], "missing_ids": ["9", "2"]})
    );
    get(json!({"ids": ["1"], "fields": ["birthday"]})).await.refused(403, "forbidden");
    assert_eq!(
        get(json!({"ids": Vec::from_iter(1..=501), "fields": ["phone"]})).await.invalid(),
        ["fields:not_a_field", "ids:too_many"]
    );

    let queries = async || jishi.metric(r#"jishi_cache_queries_total{cache="profiles:profile"}"#).await;
    let before = queries().await;
    assert_eq!(
        get(json!({"ids": Vec::from_iter(1001..=1500)})).await.is(200)["missing_ids"]
            .as_array()
            .unwrap()
            .len(),
        500
    );
    assert!(queries().await - before < 50.0);
}

stacks! {
    both: a_member_reads_no_internal_tag_anywhere, stored_tags_stay_shown_until_a_review_hides_them_for_good,
        no_marker_reaches_a_caller_without_the_right_nor_an_event_nor_the_log,
        a_key_sees_the_fields_that_it_is_granted_and_no_others, a_field_that_stops_being_public_leaves_the_cached_replies,
        a_batch_keeps_its_order_names_the_missing_and_obeys_its_mask;
    sqlite: a_member_who_walks_the_ids_is_stopped_and_no_one_else,
        a_ready_reply_goes_only_to_its_audience_and_ends_with_a_tag;
}
