//! `Idempotency-Key` on the routes that create something.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::harness::{Client, PASSWORD, World, because, eventually, id, picture};

/// A caller, a path, a body, and the table that gains a row.
type Creation = (Client, String, Value, &'static str);

async fn creations(jishi: &Client) -> Vec<Creation> {
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("探店").await;
    let post = member.new_post(&section, "豆汁").await;
    let shop = jishi.post("/v1/admin/shops", json!({"name": "护国寺小吃"})).await.is(201);
    let sale = json!({
        "shop_id": shop["id"], "title": "100 元代金券", "price_cents": 990, "stock": 10,
        "starts_at": "2020-01-01T00:00:00Z", "ends_at": "2090-01-01T00:00:00Z",
    });
    let operator = json!({"username": "support1", "password": PASSWORD, "role": "support"});
    let webhook = json!({"name": "search", "url": "http://127.0.0.1:9/", "status": "paused"});
    let bulk_edit = json!({"reason": "工单 42", "changes": {"signature": "你好"}, "member_ids": ["404"]});
    let by_staff = [
        ("members", json!({"nickname": "小林", "phone": "13812341234"}), "profiles_profile"),
        ("members/1/tokens", json!({}), "accounts_session"),
        ("shops", json!({"name": "另一家"}), "sales_shop"),
        ("sales", sale, "sales_sale"),
        ("sections", json!({"name": "小吃"}), "posts_section"),
        ("operators", operator, "accounts_operator"),
        ("service-keys", json!({"name": "search", "scopes": ["events:read"]}), "accounts_service_key"),
        ("sinks", webhook, "sinks_sink"),
        ("bulk-edits", bulk_edit, "profiles_bulk_edit"),
    ];
    let by_member = [
        ("posts".to_owned(), json!({"section_id": section, "title": "焦圈", "body_html": ""}), "posts_post"),
        ("drafts".to_owned(), json!({"title": "还没写完"}), "posts_draft"),
        (format!("posts/{post}/comments"), json!({"text": "好喝"}), "posts_comment"),
        ("reports".to_owned(), json!({"post_id": post, "category": "spam"}), "posts_report"),
    ];
    let by_staff =
        by_staff.map(|(path, body, table)| (jishi.clone(), format!("/v1/admin/{path}"), body, table));
    let by_member = by_member.map(|(path, body, table)| (member.clone(), format!("/v1/{path}"), body, table));
    by_staff.into_iter().chain(by_member).collect()
}

async fn copies_of_a_request_make_one_thing_and_all_answer_with_it(world: &mut World) {
    world.set("JISHI_WEBHOOK_NETWORKS", "127.0.0.1");
    let instances = [world.start().await, world.start().await];
    for (mut client, path, body, table) in creations(&instances[0]).await {
        let before = world.count(table).await;
        client = client.header("idempotency-key", "点了两次");
        let send = async |copy: usize| {
            let mut client = client.clone();
            client.base = instances[copy % 2].base.clone();
            client.post(&path, body.clone()).await
        };
        let mut replies = join_all((0..4).map(send)).await;
        replies.push(send(1).await);
        assert_eq!(world.count(table).await, before + 1, "{path}");
        for reply in &replies {
            assert!(matches!(reply.status, 201 | 202), "{path}: {}", reply.text);
            assert_eq!(reply.header("location"), replies[0].header("location"));
            for field in ["id", "token", "secret", "refresh_token"] {
                assert_eq!(reply.json()[field], replies[0].json()[field], "{path}");
            }
        }
    }
}

async fn a_key_names_one_request_of_one_caller_for_a_day(world: &World) {
    let jishi = world.start().await;
    let keyed = jishi.header("idempotency-key", "k");
    keyed.post("/v1/admin/shops", json!({"name": ""})).await.is(422);
    let first = keyed.post("/v1/admin/shops", json!({"name": "甲", "category": "小吃"})).await.is(201);
    let reordered = r#"{ "category": "小吃", "name": "甲" }"#;
    assert_eq!(keyed.send(reqwest::Method::POST, "/v1/admin/shops", reordered).await.is(201), first);
    keyed.post("/v1/admin/shops", json!({"name": "乙"})).await.refused(422, "idempotency_key_reused");
    let colleague = jishi.new_operator("operator", None).await.header("idempotency-key", "k");
    assert_ne!(id(&colleague.post("/v1/admin/shops", json!({"name": "乙"})).await.is(201)), id(&first));
    let too_long = jishi.header("idempotency-key", &"k".repeat(129));
    assert_eq!(
        too_long.post("/v1/admin/shops", json!({"name": "丙"})).await.invalid(),
        ["Idempotency-Key:too_long"]
    );

    world.advance(Duration::from_secs(25 * 3600));
    eventually(0, async || world.count("platform_idempotency_key").await).await;
    keyed.post("/v1/admin/shops", json!({"name": "乙"})).await.is(201);
}

async fn a_repeat_finds_what_the_rules_would_refuse_by_now(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let post = member.new_post(&jishi.new_section("探店").await, "豆汁").await;
    let keyed = member.header("idempotency-key", "k");
    let comment = keyed.comment(&post, "代购", None).await.is(201);
    jishi.put("/v1/admin/words", because(json!({"blocked": ["代购"]}))).await.is(200);
    assert_eq!(keyed.comment(&post, "代购", None).await.is(201), comment);

    member.post("/v1/members/me/erasure", json!({"confirm": true})).await.is(204);
    assert_eq!(world.count("platform_idempotency_key").await, 0);
}

async fn a_repeated_service_key_works_and_is_in_no_table(world: &World) {
    let jishi = world.start().await;
    let keyed = jishi.header("idempotency-key", "k");
    keyed.new_service(&["events:read"]).await;
    let service = keyed.new_service(&["events:read"]).await;
    service.get("/v1/events").await.is(200);
    let secret = service.authorization().unwrap().rsplit('_').next().unwrap();
    assert!(secret.len() >= 32 && !world.dump().await.contains(secret));
}

async fn a_redemption_repeated_under_its_key_answers_as_the_first_did(world: &World) {
    let jishi = world.start().await;
    let sale = jishi.new_sale(json!({})).await;
    let order = jishi.new_member(1).await.win(&sale).await;
    let paid = jishi.pay(&order, "wx-1", 990).await.is(200)["order"].clone();
    let cashier = jishi.new_operator("shop_staff", paid["shop_id"].as_str()).await;
    let till = cashier.header("idempotency-key", "scan-1");
    let replies = join_all((0..4).map(|_| till.redeem(&paid["voucher_code"]))).await;
    let first = replies[0].is(201);
    assert!(replies.iter().all(|reply| reply.is(201) == first));
    assert_eq!(till.redeem(&paid["voucher_code"]).await.is(201), first);
    for other in [cashier.clone(), cashier.header("idempotency-key", "scan-2")] {
        other.redeem(&paid["voucher_code"]).await.refused(409, "already_redeemed");
    }
    assert_eq!(jishi.events("jishi.order.redeemed").await.len(), 1);
}

async fn an_order_repeated_under_its_key_answers_with_that_order(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let keyed = member.header("idempotency-key", "tap-1");
    for is_queued in [false, true] {
        let sale = jishi.new_sale(json!({"queued": is_queued, "stock": 1})).await;
        let replies = join_all((0..4).map(|_| keyed.order(&sale))).await;
        let order = id(&replies[0].json());
        assert!(replies.iter().all(|reply| matches!(reply.status, 201 | 202) && reply.json()["id"] == order));
        assert_eq!(id(&keyed.order(&sale).await.is(201)), order);
        for other in [member.clone(), member.header("idempotency-key", "tap-2")] {
            assert_eq!(other.order(&sale).await.refused(409, "already_ordered")["order_id"], order);
        }

        member.cancel(&order).await.is(200);
        let late_copy = keyed.order(&sale).await;
        match late_copy.status {
            202 => eventually("rejected", async || member.status_of(&id(&late_copy.json())).await).await,
            _ => assert_eq!(id(&late_copy.is(201)), order),
        }
        assert_eq!(jishi.remaining_in(&sale).await, 1);
        eventually(true, async || member.header("idempotency-key", "tap-3").order(&sale).await.status < 300)
            .await;
    }
}

async fn an_upload_repeated_under_its_key_is_stored_once(world: &World) {
    let jishi = world.start().await;
    let keyed = jishi.new_member(1).await.header("idempotency-key", "photo-1");
    let photo = |width| picture(width, 9, image::ImageFormat::Png);
    let first = keyed.upload(photo(12)).await.is(201);
    // As if the first request had failed before its files were stored.
    std::fs::remove_dir_all(world.path("data/media")).unwrap();
    assert_eq!(keyed.upload(photo(12)).await.is(201), first);
    keyed.fetch(&first["url"]).await.is(200);
    keyed.upload(photo(15)).await.refused(422, "idempotency_key_reused");
    assert_eq!(world.count("media_upload").await, 1);
}

async fn a_repeat_shows_a_service_nothing_that_the_member_added_since(world: &World) {
    let jishi = world.start().await;
    let service = jishi.new_service(&["members:write"]).await.header("idempotency-key", "k");
    let new = json!({"id": "1", "nickname": "阿木"});
    service.post("/v1/admin/members", new.clone()).await.is(201);
    jishi.edit_member(1, json!({"birthday": "1990-01-31"})).await.is(200);
    let repeat = service.post("/v1/admin/members", new).await.is(201);
    assert_eq!(repeat["nickname"].as_str(), Some("阿木"));
    assert_eq!(repeat.get("birthday"), None);
}

async fn a_repeat_does_not_show_what_was_hidden_or_deleted_since(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("美食").await;
    let with_key = member.header("idempotency-key", "k");
    let post = id(&with_key.publish(&section, json!({})).await.is(201));
    let comment = id(&with_key.comment(&post, "好吃", None).await.is(201));
    member.delete(&format!("/v1/comments/{comment}")).await.is(204);
    with_key.comment(&post, "好吃", None).await.refused(404, "not_found");
    jishi.moderate(&post, json!({"status": "hidden"})).await.is(200);
    with_key.publish(&section, json!({})).await.refused(404, "not_found");
    assert_eq!(world.count("posts_post").await, 1);
    assert_eq!(world.count("posts_comment").await, 1);
}

stacks! {
    both: a_repeat_does_not_show_what_was_hidden_or_deleted_since,
        a_repeat_shows_a_service_nothing_that_the_member_added_since, an_upload_repeated_under_its_key_is_stored_once, copies_of_a_request_make_one_thing_and_all_answer_with_it, a_key_names_one_request_of_one_caller_for_a_day,
        a_repeat_finds_what_the_rules_would_refuse_by_now, a_repeated_service_key_works_and_is_in_no_table,
        a_redemption_repeated_under_its_key_answers_as_the_first_did, an_order_repeated_under_its_key_answers_with_that_order;
}
